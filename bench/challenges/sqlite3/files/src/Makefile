# One object for each source file, so that a compiler cache makes a small change quick to build.
TOP := $(SRC)/sqlite3
# Lookaside is off, and blocks have no size prefix, so that a sanitizer sees each allocation.
OPTIONS := -DSQLITE_DEFAULT_LOOKASIDE=0,0 -DHAVE_MALLOC_H -DHAVE_MALLOC_USABLE_SIZE \
	-DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_OMIT_RANDOMNESS \
	-DSQLITE_TEMP_STORE=3 -DSQLITE_MAX_PAGE_COUNT=16384 -DSQLITE_PRINTF_PRECISION_LIMIT=1048576
CPPFLAGS := -I. -I$(TOP)/src -I$(SRC)/test/public $(OPTIONS)
OBJECTS := $(addsuffix .o,alter analyze attach auth backup bitvec btmutex btree build callback \
	complete ctime date delete expr fault fkey func global hash insert json legacy loadext main \
	malloc mem1 memdb memjournal opcodes os os_unix pager parse pcache pcache1 pragma prepare \
	printf random resolve rowset select status table tokenize trigger update upsert utf util \
	vacuum vdbe vdbeapi vdbeaux vdbeblob vdbemem vdbesort vdbetrace vtab wal walker where \
	wherecode whereexpr window)
TEST_FOLDER := $(SRC)/test/public
PUBLIC_TESTS := sql_tests
# The generators run during the build, so they are never instrumented.
HOST_CC := clang

MAKEFLAGS += --no-builtin-rules
vpath %.c $(TOP)/src $(TOP)/tool $(TOP)/test $(TEST_FOLDER)

include $(SRC)/rules.mk

# The harness stays where upstream keeps it, among the tests.
BINARIES := $(OUT)/ossfuzz
harnesses: $(BINARIES)
ossfuzz.o: CFLAGS += -fsanitize=fuzzer-no-link
$(BINARIES): ossfuzz.o $(OBJECTS)
	$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ -o $@ $(LIB_FUZZING_ENGINE) $(LIBS)

$(PUBLIC_TESTS): %: %.o $(OBJECTS)
	$(LINK_TEST)

$(OBJECTS) ossfuzz.o $(PUBLIC_TESTS:=.o): | sqlite3.h parse.h opcodes.h keywordhash.h

lemon mkkeywordhash: %: %.c
	$(HOST_CC) $(OPTIONS) -w -c $< -o $@.o
	$(HOST_CC) $@.o -o $@

# Upstream's script hashes the whole tree into this header, so any change would rebuild it all.
sqlite3.h: $(TOP)/src/sqlite.h.in
	sed -e 's/--VERS--/3.40.1/' -e 's/--VERSION-NUMBER--/3040001/' \
		-e 's/--SOURCE-ID--/2022-12-28 14:03:47 unversioned/' $< >$@

parse.c: $(TOP)/src/parse.y lemon
	./lemon -q -d. -T$(TOP)/tool/lempar.c $(filter -DSQLITE_OMIT_%,$(OPTIONS)) $<

parse.h: parse.c ;

opcodes.h: parse.h $(TOP)/src/vdbe.c
	cat $^ | tclsh $(TOP)/tool/mkopcodeh.tcl >$@

opcodes.c: opcodes.h
	tclsh $(TOP)/tool/mkopcodec.tcl $< >$@

keywordhash.h: mkkeywordhash
	./mkkeywordhash >$@
