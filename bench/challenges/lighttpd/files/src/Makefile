CPPFLAGS := -DHAVE_CONFIG_H -I$(SRC)/config -I$(SRC)/lighttpd/src -I$(SRC)/harnesses
SUPPORT := ck.o fdlog.o log.o sock_addr.o
OBJECTS := $(SUPPORT) algo_splaytree.o array.o base64.o buffer.o burl.o chunk.o \
	configfile-glue.o connections.o data_config.o fdevent.o fdevent_fdnode.o http-header-glue.o \
	http_cgi.o http_chunk.o http_date.o http_etag.o http_header.o http_kv.o http_range.o \
	mod_indexfile.o mod_staticfile.o plugin.o reqpool.o request.o response.o sock_addr_cache.o \
	stat_cache.o embedded_server.o
HARNESSES := fuzz_connection
TEST_FOLDER := $(SRC)/test/public
PUBLIC_TESTS := test_common test_connection

vpath %.c $(SRC)/lighttpd/src $(SRC)/harnesses $(TEST_FOLDER)

include $(SRC)/rules.mk

# Each of these tests includes the file that it tests.
test_common: test_common.o test_array.o test_base64.o test_buffer.o test_burl.o \
		test_http_header.o test_http_kv.o test_keyvalue.o test_request.o $(SUPPORT)
	$(LINK_TEST)

test_connection: test_connection.o $(OBJECTS)
	$(LINK_TEST)
