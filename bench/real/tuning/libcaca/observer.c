#include <stdint.h>
#include <stdio.h>

#include "caca.h"

int observe(const uint8_t *data, size_t size)
{
    caca_canvas_t *canvas = caca_create_canvas(0, 0);
    ssize_t used = caca_import_canvas_from_memory(canvas, data, size, "caca");
    int width = caca_get_canvas_width(canvas), height = caca_get_canvas_height(canvas);
    size_t cells = (size_t)width * height;
    printf("%zd %d %d\n", used, width, height);
    for (int frame = 0; used > 0 && cells && frame < caca_get_frame_count(canvas); frame++) {
        caca_set_frame(canvas, frame);
        printf("%d %d\n", caca_get_canvas_handle_x(canvas), caca_get_canvas_handle_y(canvas));
        fwrite(caca_get_canvas_chars(canvas), sizeof(uint32_t), cells, stdout);
        fwrite(caca_get_canvas_attrs(canvas), sizeof(uint32_t), cells, stdout);
    }
    caca_free_canvas(canvas);
    /* The importer does not report a canvas that it failed to resize, but leaves it empty. */
    return used <= 0 || !cells;
}
