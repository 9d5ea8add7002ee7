CPPFLAGS := -w -DHAVE_CONFIG_H -I$(SRC) -I$(SRC)/libarchive/libarchive
PARTS := acl check_magic entry entry_sparse entry_xattr ppmd7 random read read_open_memory \
	read_support_filter_uu read_support_format_ar read_support_format_cpio \
	read_support_format_rar string string_sprintf util virtual
OBJECTS := $(PARTS:%=archive_%.o)
TESTS := test_read
vpath %.c $(SRC)/libarchive/libarchive $(SRC)/test

include $(SRC)/rules.mk

test_read: test_read.o $(OBJECTS)
	$(LINK)

check:
	./test_read $(SRC)/libarchive/libarchive/test
