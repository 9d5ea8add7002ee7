ROOT := $(SRC)/lua5.1
CPPFLAGS := -w -DLUA_USE_POSIX -I$(ROOT)/src
SOURCES := $(notdir $(wildcard $(ROOT)/src/l*.c))
OBJECTS := $(patsubst %.c,%.o,$(filter-out lua.c luac.c,$(SOURCES)))
TESTS := lua

vpath %.c $(ROOT)/src
include $(SRC)/rules.mk

lua: lua.o $(OBJECTS)
	$(LINK)

check:
	./lua $(SRC)/test/language.lua
