CPPFLAGS := -w -std=gnu89 -I$(SRC)/unzip -DUNIX -DLARGE_FILE_SUPPORT -DUNICODE_SUPPORT \
    -DUNICODE_WCHAR -DNO_LCHMOD -DNO_EXCEPT_SIGNALS -DDATE_FORMAT=DF_YMD -Dmain=unzip_main
OBJECTS := $(addsuffix .o,unzip crc32 crypt envargs explode extract fileio globals inflate list \
    match process ttyio unreduce unshrink zipinfo unix)
TESTS := unzip
ARCHIVE := $(SRC)/unzip/testmake.zip
vpath %.c $(SRC)/unzip $(SRC)/unzip/unix $(SRC)/test

include $(SRC)/rules.mk

harness.o observer.o observer_main.o main.o: CPPFLAGS := -w

unzip: main.o $(OBJECTS)
	$(LINK)

check:
	./unzip -tq $(ARCHIVE)
	test "$$(./unzip -p $(ARCHIVE) notes | wc -c)" = 126
	./unzip -v $(ARCHIVE) | grep -q '236  Defl:X.*testmake.zipinfo'
	./unzip -Z $(ARCHIVE) | grep -q '2 files, 362 bytes uncompressed'
