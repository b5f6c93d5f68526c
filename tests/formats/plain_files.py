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
