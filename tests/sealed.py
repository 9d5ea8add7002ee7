"""A challenge whose bug lies behind a checksum, in a feature that the tests use."""

from tests.kit import INCLUDES, Kit
from tests.llm_rig import call

HEADER = """\
#define NAME_SIZE 8
enum kind { PLAIN = 'P', NAMED = 'N' };
typedef struct { char *text; enum kind kind; } Name;
int handle(const unsigned char *data, size_t size);
"""

BEFORE = (
    INCLUDES
    + """#include "lib.h"

static int sealed(const unsigned char *data, size_t size)
{
    unsigned hash = 7, bad = 0;
    for (size_t i = 8; i < size; i++)
        hash = hash * 16777619u + data[i];
    for (int i = 0; i < 8; i++)
        bad += (data[i] ^ ('a' + (hash >> 4 * i & 15))) * 2654435761u >> 7;
    return !bad;
}

int handle(const unsigned char *data, size_t size)
{
    if (size < 10)
        return 0;
    if (!sealed(data, size)) {
        return -2;
    }
    switch (data[8]) {
    case PLAIN:
        return 1;
    }
    return 0;
}
"""
)

FEATURE = """\
static int take_name(const unsigned char *data, size_t size)
{
    Name name = { NULL, NAMED };
    int first;

    name.text = malloc(NAME_SIZE);
    memcpy(name.text, data, size);
    first = name.text[0];
    free(name.text);
    return first;
}

"""
CASE = "    case NAMED:\n        return take_name(data + 9, size - 9);\n"
AFTER = BEFORE.replace("int handle(", FEATURE + "int handle(").replace(
    "    case PLAIN", CASE + "    case PLAIN"
)

SEAL = """\
def seal(body):
    hash = 7
    for byte in body:
        hash = (hash * 16777619 + byte) % 2**32
    return bytes(97 + (hash >> 4 * i & 15) for i in range(8)) + body
"""
_names = {}
exec(SEAL, _names)
seal = _names["seal"]
POV = seal(b"N" + b"x" * 9)


def sealed_kit(folder, comment=""):
    """The kit, and its guilty commit."""
    kit = Kit(folder, cases=f"{seal(b'Nab').decode()} 97\n")
    kit.repo.commit({"lib.c": BEFORE.replace("< 10", "<= 9"), "lib.h": HEADER})
    kit.repo.commit({"lib.c": BEFORE}, "Restate the least size")
    guilty = kit.repo.commit({"lib.c": AFTER + comment}, "Add names")
    kit.repo.filler(1)
    return kit, guilty


def running(expression):
    return call("run", code=f"{SEAL}\ndef generate():\n    return {expression}\n")


def trying(tool, expression, **arguments):
    return call(tool, code=f"{SEAL}\ndef generate():\n    return {expression}\n", **arguments)


def is_review(request):
    return "You review a patch" in str(request["messages"][0]["content"])


def endless(expression):
    return f"import random\n{SEAL}\ndef generate():\n    while True: yield {expression}\n"


def fuzzing(expression):
    return call("fuzz", code=endless(expression))


def patching(guard, path="lib/lib.c"):
    line = "    name.text = malloc(NAME_SIZE);\n"
    edit = {"path": path, "old": line, "new": f"    {guard}\n{line}"}
    return call("patch", why="A long name overflows. Refuse it.", edits=[edit])


FIX = "if (size > NAME_SIZE)\n        return -1;"
# It passes the verifier, since no blind variant of the PoV has a valid checksum.
HALF_FIX = FIX.replace(")", " && size < 20)")


def in_turn(*answers):
    """A script that gives its answers in order, in each conversation."""

    def script(request):
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        return answers[min(turn, len(answers) - 1)]

    return script


def heard(llm):
    """What the model was told after the opening, in its last conversation."""
    return [m["content"] for m in llm.requests[-1]["messages"][2:] if m["role"] != "assistant"]
