ROOT := $(SRC)/libmodbus
CPPFLAGS := -w -D_GNU_SOURCE -I$(SRC) -I$(ROOT)/src
OBJECTS := modbus.o modbus-data.o modbus-tcp.o
TESTS := test_server

vpath %.c $(ROOT)/src $(SRC)/test
include $(SRC)/rules.mk

test_server: test_server.o $(OBJECTS)
	$(LINK)

check:
	./test_server
