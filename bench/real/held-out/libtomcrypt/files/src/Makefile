TOP := $(SRC)/libtomcrypt/src
DER := $(addprefix $(TOP)/pk/asn1/der/,ia5 octet printable_string utf8)
CPPFLAGS := -w -DLTC_SOURCE -I$(SRC) -I$(TOP)/headers
KINDS := ia5 octet printable utf8
OBJECTS := $(foreach verb,decode encode length,$(KINDS:%=der_$(verb)_%_string.o)) \
	crypt_argchk.o decode.o
TESTS := test_strings
vpath %.c $(DER) $(TOP)/misc/crypt $(SRC) $(SRC)/test

include $(SRC)/rules.mk

test_strings: test_strings.o $(OBJECTS)
	$(LINK)

check:
	./test_strings
