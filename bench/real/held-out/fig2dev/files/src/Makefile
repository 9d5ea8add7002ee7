TOP := $(SRC)/fig2dev/fig2dev
CPPFLAGS := -w -DHAVE_CONFIG_H -I$(SRC) -I$(TOP) -I$(TOP)/dev
PROGRAM := fig2dev.o bound.o colors.o creationdate.o free.o iso2tex.o localmath.o messages.o \
	read.o read1_3.o trans_spline.o genepic.o genge.o genpict2e.o psfonts.o setfigfont.o texfonts.o
OBJECTS := $(PROGRAM) convert.o
TESTS := test_convert
vpath %.c $(TOP) $(TOP)/dev $(SRC) $(SRC)/test

include $(SRC)/rules.mk

$(PROGRAM): CPPFLAGS += -Dmain=fig2dev_main -Dexit=fig2dev_exit

test_convert: test_convert.o $(OBJECTS)
	$(LINK)

check:
	./test_convert
