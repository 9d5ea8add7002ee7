CPPFLAGS := -w -DHAVE_CONFIG_H -D_GNU_SOURCE -I$(SRC) -I$(SRC)/c-ares/include -I$(SRC)/c-ares/src/lib
OBJECTS := ares_init.o ares_options.o ares_destroy.o ares_library_init.o ares_data.o \
	ares_llist.o ares_nowarn.o ares_strdup.o ares_strsplit.o ares_query.o ares_send.o \
	ares_process.o ares_create_query.o ares_expand_name.o ares_free_string.o \
	ares_getnameinfo.o ares_gethostbyaddr.o ares_parse_ptr_reply.o ares_free_hostent.o \
	ares__get_hostent.o ares__close_sockets.o ares__read_line.o ares__timeval.o \
	inet_net_pton.o inet_ntop.o
TESTS := test_settings
vpath %.c $(SRC)/c-ares/src/lib $(SRC)/test

include $(SRC)/rules.mk

test_settings: test_settings.o $(OBJECTS)
	$(LINK)

check:
	./test_settings
