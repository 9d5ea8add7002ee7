/* An input is a line with a name or an OID to look up, and then a MIB module. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "smi.h"

static void show(SmiNode *node)
{
    free(smiRenderNode(node, SMI_RENDER_QUALIFIED));
    smiGetParentNode(node);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *text = memchr(data, '\n', size);
    if (!text)
        return 0;
    char path[32], *query = strndup((const char *)data, text - data);
    int fd = memfd_create("module", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    write(fd, text, data + size - text);

    smiInit(NULL);
    char *name = smiLoadModule(path);
    SmiModule *module = name ? smiGetModule(name) : NULL;
    if (module) {
        SmiNode *node = smiGetFirstNode(module, SMI_NODEKIND_ANY);
        for (; node; node = smiGetNextNode(node, SMI_NODEKIND_ANY))
            show(node);
        if (query[strspn(query, ". ")] && (node = smiGetNode(module, query)))
            show(node);
    }
    smiExit();
    close(fd);
    free(query);
    return 0;
}
