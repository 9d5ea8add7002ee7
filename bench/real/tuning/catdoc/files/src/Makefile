CPPFLAGS := -w -I$(SRC) -I$(SRC)/catdoc/src -DHAVE_STDINT_H -DHAVE_STRDUP -Dexit=convert_exit
OBJECTS := $(addsuffix .o,analyze charsets fileutil numutils ole reader rtfread substmap writer \
    convert)
TESTS := print_text
vpath %.c $(SRC)/catdoc/src $(SRC) $(SRC)/test

include $(SRC)/rules.mk

print_text: print_text.o $(OBJECTS)
	$(LINK)

check:
	test "$$(printf 'just plain text' | ./print_text)" = 'just plain text'
	test "$$(printf '{\\rtf1 rich text\\par}' | ./print_text)" = 'rich text'
	printf '\061\276\0\0one\rtwo\036fold\r' | ./print_text | grep -qx two-fold
	base64 -d $(SRC)/test/word.base64 | gzip -d | ./print_text | grep -qx 'A Word document.'
