#include <stdint.h>

#include "caca.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    caca_canvas_t *canvas = caca_create_canvas(0, 0);
    caca_import_canvas_from_memory(canvas, data, size, "caca");
    caca_free_canvas(canvas);
    return 0;
}
