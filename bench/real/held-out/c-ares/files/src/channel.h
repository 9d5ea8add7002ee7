#include <sys/select.h>

#include "ares.h"

/* A channel that takes none of the host's settings. It is never given a query to send. */
static ares_channel open_channel(void)
{
    struct ares_options options = {.resolvconf_path = "/dev/null", .lookups = "f"};
    int given = ARES_OPT_RESOLVCONF | ARES_OPT_LOOKUPS | ARES_OPT_DOMAINS;
    ares_channel channel;
    return ares_init_options(&channel, &options, given) == ARES_SUCCESS ? channel : NULL;
}
