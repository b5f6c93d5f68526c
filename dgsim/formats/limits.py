"""The most that is read from one file. A reader checks a claim here before it allocates anything."""

from __future__ import annotations

from dgsim.base.errors import DgsimError

MOST = {
    "points": 50_000_000,
    "corners": 200_000_000,
    "objects": 100_000,
    "prims": 1_000_000,  # of USD, with those of every copy
    "nodes": 500_000,  # of a Maya scene, with those that it references
    "references": 5_000,
    "levels of references": 32,
    "elements of one array attribute": 1_000_000,
    "samples": 100_000,
    "joints": 10_000,
    "joint poses": 10_000_000,  # joints times samples
    "points in blend shapes": 100_000_000,
    "numbers in one array": 600_000_000,
    "numbers": 500_000_000,  # that a glTF file decodes to
    "levels of nesting": 256,
    "channels": 10_000,
    "properties": 1_000,
    "bytes": 4_000_000_000,  # of what is read whole
    "bytes of header": 1_000_000,
    "bytes of XML": 16_000_000,
    "bytes of JSON": 64_000_000,
    "bytes of MEL": 16_000_000,
    "items in a MEL value": 20_000_000,  # an array's elements, or a string's characters
    "unpacked bytes for each packed one": 200,  # of a zip that unpacks to more than the limit for JSON
}


def check_limit(count: float, what: str, source: object) -> None:
    if not count <= MOST[what]:
        raise DgsimError(
            f"{source}: it has {count:,.0f} {what}, and the most is {MOST[what]:,}; export a part of it."
        )
