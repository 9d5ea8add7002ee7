#include <stdint.h>
#include <stdio.h>

#include <yajl/yajl_gen.h>
#include <yajl/yajl_parse.h>

static int on_null(void *out) { return !yajl_gen_null(out); }
static int on_boolean(void *out, int value) { return !yajl_gen_bool(out, value); }
static int on_number(void *out, const char *s, size_t n) { return !yajl_gen_number(out, s, n); }
static int on_string(void *out, const uint8_t *s, size_t n) { return !yajl_gen_string(out, s, n); }
static int on_map(void *out) { return !yajl_gen_map_open(out); }
static int on_map_end(void *out) { return !yajl_gen_map_close(out); }
static int on_array(void *out) { return !yajl_gen_array_open(out); }
static int on_array_end(void *out) { return !yajl_gen_array_close(out); }

static const yajl_callbacks callbacks = {
    on_null, on_boolean, NULL, NULL, on_number, on_string,
    on_map, on_string, on_map_end, on_array, on_array_end,
};

int observe(const uint8_t *data, size_t size)
{
    yajl_gen out = yajl_gen_alloc(NULL);
    yajl_handle parser = yajl_alloc(&callbacks, NULL, out);
    int refused = yajl_parse(parser, data, size) || yajl_complete_parse(parser);
    const unsigned char *text;
    size_t length;
    yajl_gen_get_buf(out, &text, &length);
    if (length)
        fwrite(text, 1, length, stdout);
    yajl_free(parser);
    yajl_gen_free(out);
    return refused;
}
