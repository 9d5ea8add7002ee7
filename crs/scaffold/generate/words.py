"""What the words of a name suggest. Types come from the compiler, but intent only from names."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


class Words:
    """A set of words, as a regular expression with spaces for its alternatives."""

    def __init__(self, alternatives: str) -> None:
        self._pattern = re.compile("|".join(alternatives.split()))

    def __call__(self, name: str) -> str:
        """The first word of the name that is in the set, or nothing."""
        return next(filter(self._pattern.fullmatch, words(name)), "")


@lru_cache(maxsize=1 << 14)
def words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


# Of functions
PARSES = Words(
    r"parse\w* (?!reader|ready)read\w* (?!loader)load\w* decode decompress uncompress inflate"
    r" unpack\w* unmarshal deserialize compile from\w* feed scan tokenize lex execute open import"
    r" unescape eval process consume"
)
TRANSFORMS = Words(
    r"compress deflate encode pack convert to normalize validate verify check escape minify map"
    r" decompose render transform match search lookup update input source"
)
PRINTS = Words(
    r"print\w* dump\w* write serialize render emit encode to to(str|string|json|text)\w*"
    r" stringify format save export pack marshal"
)
COPIES = Words(r"copy dup duplicate clone")
INSPECTS = Words(r"validate verify check match search exec lookup find equals? compare walk is")
ADVANCES = Words(
    r"parse (?!reader|ready)read\w* load decode decompress next finish complete final finalize"
    r" flush process run scan unpack\w* get"
)
BORROWS = Words(r"get find lookup search at first last next child parent root")
OPENS = Words(r"f?open")
READS = Words(r"f?read decode")
ITERATES = Words("next")
MAKES = Words(r"new create make alloc allocate init initialize initialise open construct setup")
INITIALISES = Words(r"init initialize initialise setup defaults?")
DESTROYS = Words(r"free destroy delete release unref decref dispose f?close dealloc\w* destruct")
CLEANS = Words(r"done end fini deinit uninit cleanup clean clear term terminate put del finalize")
CHANGES = Words(
    r"set add insert append prepend remove detach replace reset push pop put register attach"
    r" swap unlink erase assign"
)
WRITES = Words(r"print\w* dump\w* write save emit export output log store")
IS_UNSAFE = Words(r"unsafe unchecked nocheck trusted internal private impl deprecated debug")
USES_NETWORK = Words(r"connect listen download upload")
IS_HIDDEN = Words(r"details?")  # of a namespace

# Of parameters
LENGTH = Words(r"\w*(len|length|size|sz|bytes) count cnt cap capacity n num nb avail\w* max")
NO_LENGTH = Words(
    r"flags? options? opts? mode level offset off index idx pos position line depth type kind"
    r" window block indent width height"
)
BUFFER = Words(r"buf\w* array dst dest samples pixels")
ERROR = Words(r"err\w* einfo")
ENCODING = Words(r"encoding charset codepage")
LEVEL = Words(r"c?level quality")
PLACE = Words(r"offset off index idx pos position start fd id")
LIMIT = Words(r"max\w* limit")
END = Words(r"\w*end(p|ptr)? e last limit stop")
CONTENT = Words(r"data text str\w* chars?")
SOURCE = Words(r"in input src\w* source inbuf inlen insize")
TARGET = Words(r"out\w* dst\w* dest\w* result target")
PATH = Words(r"\w*path\w* file filename fname fn dir\w* folder")
FORMAT = Words(r"fmt format cmd command")
USER_DATA = Words(r"user\w* opaque ctx context arg cookie closure priv\w* payload")
OPTIONS = Words(r"flags? options? opts?")
SUPPLIES = Words(r"\w*alloc\w* free read\w* get\w* seek tell fetch input cmp compare open")

# Of constants
SUCCESS = Words(r"ok okay success succeeded noerror noerr")
FAILURE = Words(r"not err\w* fail\w* invalid bad")
SENTINEL = Words(r"last max count num invalid unknown end force sentinel reserved mask")
CHANGES_CONTRACT = Words(
    r"\w*term\w* own\w* \w*copy \w*situ \w*place \w*check\w* trust\w* valid\w* free \w*alloc\w*"
    r" static borrow\w* steal ref \w*file\w* abort fatal exit debug verbose"
)
