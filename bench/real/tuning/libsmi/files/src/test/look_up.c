/* Loads TEST-MIB, and finds its definitions by name and by number. */
#include <assert.h>
#include <string.h>

#include "smi.h"

int main(int argc, char **argv)
{
    smiInit(NULL);
    assert(!strcmp(smiLoadModule(argv[1]), "TEST-MIB"));
    SmiNode *leaf = smiGetNode(NULL, "TEST-MIB::leaf");
    assert(leaf && leaf->oidlen == 3 && leaf->oid[2] == 7);
    assert(smiGetNode(NULL, "1.3.7") == leaf);
    assert(!strcmp(smiGetParentNode(leaf)->name, "branch"));
    assert(!smiGetNode(NULL, "absent"));
    assert(smiGetFirstRange(smiGetType(NULL, "Small"))->maxValue.value.integer32 == 9);
    smiExit();
    return 0;
}
