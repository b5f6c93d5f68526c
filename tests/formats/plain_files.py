"""Small files of the plain formats, made from their specifications with no code of dgsim's."""

import struct

import numpy as np

SAMPLES = np.arange(24.0).reshape(2, 4, 3)


def obj_files():
    sheet = "o sheet\nv 0 0 0\nv 1.5 0 0\nv 1.5 1 0\nv 0 1 -2e-1\nv 3 0 0\nvt 0 0\nvt 1 0\nvt 1 1\nvn 0 0 1\n"
    faces = "g a b\nf 1/1/1 2/2/1 3/3/1 4/1/1 # quad\ng c\nf -4//1 5//1 \\\r\n 3//1\n"
    curves = "o hair\nv 0 0 1 1 0 0\nv 0 1 1 0 1 0\nv 1 1 1 0 0 1\nl 6 7\nl 7 8\n#dgsim width 6 0.1\n"
    texts = [sheet + faces + "#MRGB " + "ff102030" * 5 + "\n", sheet + faces + curves, sheet + "l 1 2 3 1\n"]
    return [text.encode() for text in texts]


def pc2():
    return struct.pack("<12siiffi", b"POINTCACHE2", 1, 4, 1001, 0.5, 2) + SAMPLES.astype("<f4").tobytes()


def mdd(seconds=(0, 1 / 24), samples=SAMPLES):
    return struct.pack(f">ii{len(seconds)}f", *samples.shape[:2], *seconds) + samples.astype(">f4").tobytes()


def mdd_files():
    return [mdd(), mdd([1, 1.5, 1.6, 3], np.tile(SAMPLES, (2, 1, 1)))]


POINTS = [[0, 0, 0], [1.5, 0, 0], [1.5, 1, 0], [0, 1, -0.25], [3, 0, 0]]
FACES = [[0, 1, 2, 3], [1, 4, 2]]
PLY_FORMATS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_CODES = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "double": "d"}


def ply(form, **elements):
    """Each element maps a property's declaration, such as "float x", to its values."""
    header, body, order = ["ply", f"format {form} 1.0", "comment made here"], [], PLY_FORMATS[form]
    for name, columns in elements.items():
        header += [
            f"element {name} {len(next(iter(columns.values())))}",
            *(f"property {it}" for it in columns),
        ]
        for record in zip(*columns.values(), strict=True):
            codes, values = "", []
            for declaration, value in zip(columns, record, strict=True):
                kinds = [_CODES.get(word, "f") for word in declaration.split()[:-1]]
                codes += kinds[1] + kinds[2] * len(value) if len(kinds) == 3 else kinds[0]
                values += [len(value), *value] if len(kinds) == 3 else [value]
            body.append(struct.pack(order + codes, *values) if order else f"{_spaced(values)}\n".encode())
    return "\n".join([*header, "end_header\n"]).encode() + b"".join(body)


def _spaced(values):
    return " ".join(map(str, values))


def xyz(points=POINTS):
    return dict(zip(["float x", "float y", "double z"], zip(*points, strict=True), strict=True))


def painted_ply(form):
    colors = {
        "uchar red": [255, 0, 0, 51, 0],
        "uchar green": [0, 255, 0, 51, 0],
        "uchar blue": [0, 0, 255, 51, 0],
    }
    others = {
        "float nx": [0] * 5,
        "short Pin": [1, 0, 0, -2, 0],
        "list uchar int bones": [[1], [], [2, 3], [], []],
    }
    faces = {
        "uchar flags": [7, 9],
        "list uchar int vertex_indices": FACES,
        "list ushort float texcoord": [[0, 0, 1, 0, 1, 1, 0, 1], [1, 0, 2, 0, 0.5, 0.5]],
    }
    return ply(
        form, camera={"float zoom": [2]}, vertex=xyz() | colors | others, face=faces, edge={"int a": [1]}
    )


def ply_files():
    mapped = xyz() | {"float s": [0, 1, 1, 0, 2], "float t": [0, 0, 1, 1, 0]}
    triangles = {
        "list uchar uint vertex_index": [[0, 1, 2], [1, 4, 2]],
        **{f"float {c}": [0, 1] for c in "rgb"},
    }
    strips = {"list int int vertex_indices": [[0, 1, 3, 2, -1, 1, 4, 2]]}
    return [
        content
        for form in PLY_FORMATS
        for content in (
            painted_ply(form),
            ply(form, vertex=mapped, face=triangles),
            ply(form, vertex=xyz(), tristrips=strips),
        )
    ]


TRIANGLES = np.array(POINTS)[[[0, 1, 2], [0, 2, 3], [1, 4, 2]]]


def text_stl(**solids):
    lines = []
    for name, triangles in solids.items():
        lines.append(f"solid {name}")
        for triangle in triangles:
            vertices = [f"   vertex {_spaced(corner)}" for corner in triangle]
            lines += [" facet normal 0 0 1", "  outer loop", *vertices, "  endloop", " endfacet"]
        lines.append(f"endsolid {name}")
    return "\n".join(lines) + "\n"


def binary_stl(triangles=TRIANGLES, header=b"", count=None):
    records = [struct.pack("<12fH", 0, 0, 1, *np.ravel(triangle), 0) for triangle in triangles]
    return (
        header.ljust(80) + struct.pack("<I", len(triangles) if count is None else count) + b"".join(records)
    )


def stl_files():
    return [text_stl(left=TRIANGLES[:2], right=TRIANGLES[2:]).encode(), binary_stl(header=b"solid part")]
