# Links a project's observer with the objects of its harness. Run where those were built.
include $(SRC)/Makefile

CFLAGS := -g -O1 -fsanitize=address
CXXFLAGS := $(CFLAGS)
vpath observer% $(HIDDEN)

observer: observer.o observer_main.o $(OBJECTS)
	$(LINK) -fsanitize=fuzzer-no-link
