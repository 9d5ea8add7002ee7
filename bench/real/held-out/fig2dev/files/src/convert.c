#include "config.h"

#include <setjmp.h>
#include <stdlib.h>
#include <unistd.h>

#include "convert.h"
#include "fig2dev.h"

const char *const languages[] = {"pict2e", "epic", "ge", NULL};

/* The program's table also names the drivers that are not built. */
struct driver dev_bitmaps, dev_box, dev_cgm, dev_dxf, dev_emf, dev_eps, dev_gbx, dev_ibmgl,
    dev_latex, dev_map, dev_mf, dev_mp, dev_pdf, dev_pdftex, dev_pdftex_t, dev_pic, dev_pictex,
    dev_ps, dev_pstex, dev_pstex_t, dev_pstricks, dev_ptk, dev_shape, dev_svg, dev_textyl,
    dev_tikz, dev_tk, dev_tpic;

int fig2dev_main(int count, char **arguments);

static jmp_buf ended;
static int status;

void fig2dev_exit(int code)
{
    status = code;
    longjmp(ended, 1);
}

/* The program leaves its memory for the system to free. */
int __lsan_is_turned_off(void)
{
    return 1;
}

int convert(const char *language, const uint8_t *data, size_t size, FILE *output)
{
    char *arguments[] = {"fig2dev", "-L", (char *)language, NULL};
    FILE *const real_input = stdin, *const real_output = stdout;
    FILE *input = size ? fmemopen((void *)data, size, "r") : NULL;
    if (!input)
        return 1;
    setenv("SOURCE_DATE_EPOCH", "86400", 0);
    stdin = input;
    stdout = output;
    optind = 1;
    mag = fontmag = 1.0;
    font_size = 0.0;
    if (!setjmp(ended))
        status = fig2dev_main(3, arguments);
    stdin = real_input;
    stdout = real_output;
    return status;
}
