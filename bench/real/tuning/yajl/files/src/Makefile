CPPFLAGS := -w -DNDEBUG -Iinclude
OBJECTS := $(addsuffix .o,yajl $(addprefix yajl_,alloc buf encode gen lex parser tree))
TESTS := yajl_test
CASES := $(SRC)/yajl/test/parsing/cases
vpath %.c $(SRC)/yajl/src $(SRC)/yajl/test/parsing

include $(SRC)/rules.mk

$(OBJECTS) harness.o yajl_test.o: | include/yajl
include/yajl:
	mkdir -p include
	ln -s $(SRC)/yajl/src/api $@

yajl_test: yajl_test.o $(OBJECTS)
	$(LINK)

# Upstream's cases, with three of its 31 buffer sizes. A name's prefix gives the parser's option.
check:
	for file in $(CASES)/*.json; do \
	    case $${file##*/} in a[cgmp]_*) name=$${file##*/a}; flag=-$${name%%_*};; *) flag=;; esac; \
	    for size in 1 7 31; do \
	        ./yajl_test $$flag -b $$size < $$file 2>&1 | diff -a $$file.gold - || exit 1; \
	    done; \
	done
