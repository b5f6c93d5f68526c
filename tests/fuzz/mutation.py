"""Changes to a file that know a little of its form, and so get further into a parser than flipped bits."""

import math
import re
import struct

_TOKEN = re.compile(rb'"[^"\n]*"|[-+\w.]+')
_GROUP = re.compile(rb"\[[^\[\]{}]*\]|\{[^\[\]{}]*\}|[^\n]*\n")
_VALUES = [
    *b"0 -1 1 2 3 255 0.5 -0.0 1e-320 1e39 1e308 2147483647 4294967296 99999999999999999999".split(),
    *b'NaN Infinity -Infinity null true "" "a.b[7]" "\\ud800" "\\u0000" [] {} [[]] [0,0,0] [null]'.split(),
    *(b"", b"9" * 400, b'{"$array":0}', b'{"$path":"a"}', b'{"$dict":[[1,2]]}'),
]
_WORDS = [
    *(struct.pack(f"{order}i", n) for order in "<>" for n in (0, 1, 2, -1, 255, 2**31 - 1, -(2**31))),
    *(struct.pack(f"{order}f", x) for order in "<>" for x in (math.nan, math.inf, 3e38, -3e38, 1e-44, 1)),
]


def mutated(content, random):
    """One change, chosen by `random`, a `random.Random`."""
    at, kind = random.randrange(len(content) + 1), random.random()
    if kind < 0.05:
        return content[:at]
    if kind < 0.15:
        return content[:at] + random.randbytes(1) + content[at + 1 :]
    if kind < 0.3:
        at -= at % random.choice([1, 4])
        return content[:at] + random.choice(_WORDS) + content[at + 4 :]
    found = list((_TOKEN if kind < 0.8 else _GROUP).finditer(content))
    if not found:
        return content + random.choice(_VALUES)
    old = random.choice(found)
    new = random.choice([random.choice(_VALUES), random.choice(found)[0]])
    return content[: old.start()] + new + content[old.end() :]
