CPPFLAGS := -w -I. -I$(SRC) -I$(SRC)/libtar/lib -I$(SRC)/libtar/compat
OBJECTS := $(addsuffix .o,append block decode encode extract handle output util wrapper \
    libtar_hash libtar_list strlcat strlcpy strmode)
TESTS := round_trip
vpath %.c $(SRC)/libtar/lib $(SRC)/libtar/compat $(SRC)/test

include $(SRC)/rules.mk

$(OBJECTS) harness.o round_trip.o: | libtar_listhash.h
libtar_listhash.h libtar_hash.c libtar_list.c: libtar_%: $(SRC)/libtar/listhash/%.in
	sed 's/@LISTHASH_PREFIX@/libtar/g; s/@configure_input@//' $< > $@

round_trip: round_trip.o $(OBJECTS)
	$(LINK)

check:
	./round_trip
