CPPFLAGS := -w -I$(SRC) -I$(SRC)/tinyexr
OBJECTS := tinyexr.o
TESTS := test_round_trip
vpath %.cc $(SRC)/tinyexr $(SRC)/test

include $(SRC)/rules.mk

test_round_trip: test_round_trip.o $(OBJECTS)
	$(LINK)

check:
	./test_round_trip
