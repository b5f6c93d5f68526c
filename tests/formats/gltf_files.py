"""Writing small glTF files."""

import base64
import json
import struct

import numpy as np

SQUARE = np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]])
_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}


class Gltf:
    def __init__(self):
        self.json, self.data = {"asset": {"version": "2.0"}}, b""

    def add(self, table, **entry):
        self.json.setdefault(table, []).append(entry)
        return len(self.json[table]) - 1

    def view(self, array, **entry):
        start, content = len(self.data), array.tobytes()
        self.data += content + bytes(-len(content) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(content), **entry)

    def array(self, values, dtype="float32", **entry):
        values = np.array(values, dtype).reshape(len(values), -1)
        kind = {1: "SCALAR", 16: "MAT4"}.get(values.shape[1], f"VEC{values.shape[1]}")
        entry = {"componentType": _COMPONENTS[dtype], "count": len(values), "type": kind, **entry}
        return self.add("accessors", bufferView=self.view(values), **entry)

    def primitive(self, points=SQUARE, indices=(0, 1, 2, 2, 1, 3), attributes=(), **entry):
        if indices is not None:
            entry["indices"] = self.array(np.ravel(indices), "uint16")
        return {"attributes": {"POSITION": self.array(points), **dict(attributes)}, **entry}

    def shown(self, *primitives, **node):
        mesh = self.add("meshes", primitives=list(primitives) or [self.primitive()])
        return self.add("nodes", mesh=mesh, **node)

    def clip(self, node, path, times, values, interpolation="LINEAR", **entry):
        sampler = {"input": self.array(times), "output": self.array(values), "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.add("animations", samplers=[sampler], channels=[channel], **entry)

    def text(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        buffers = [{"byteLength": len(self.data), "uri": uri}]
        return json.dumps({**self.json, "buffers": buffers}, ensure_ascii=False).encode()

    def binary(self):
        text = json.dumps({**self.json, "buffers": [{"byteLength": len(self.data)}]}).encode()
        chunks = [(text + b" " * (-len(text) % 4), b"JSON"), (self.data, b"BIN\0")]
        body = b"".join(struct.pack("<I", len(content)) + kind + content for content, kind in chunks)
        return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body

    def save(self, path):
        path.write_bytes(self.binary() if path.suffix.lower() == ".glb" else self.text())
        return path


def about_z(degrees):
    return [0, 0, np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)]


def arm():
    """A square whose upper edge follows an elbow at y = 0.5. "bend" turns that by 90 degrees in a second."""
    file = Gltf()
    elbow = file.add("nodes", name="elbow", translation=[0, 0.5, 0])
    shoulder = file.add("nodes", name="shoulder", children=[elbow])
    unbinds = np.stack([np.eye(4), np.eye(4)])
    unbinds[0, 3, 1] = -0.5
    skin = file.add("skins", joints=[elbow, shoulder], inverseBindMatrices=file.array(unbinds))
    influences = {
        "JOINTS_0": file.array([[1, 0, 0, 0]] * 2 + [[0, 0, 0, 0]] * 2, "uint8"),
        "WEIGHTS_0": file.array([[255, 0, 0, 0]] * 4, "uint8", normalized=True),
    }
    sleeve = file.shown(
        file.primitive(attributes=influences), name="sleeve", skin=skin, translation=[9, 9, 9]
    )
    file.add("nodes", name="rig", children=[shoulder, sleeve])
    file.clip(elbow, "rotation", [0, 1], [about_z(0), about_z(90)], name="bend")
    file.clip(shoulder, "translation", [1, 2], [[0, 0, 0], [0, 0, 4]], name="slide")
    return file


def morphing():
    """A square whose last point goes up z by the weight of a sparse target, 0 to 1 in a second."""
    file = Gltf()
    places = {"bufferView": file.view(np.uint8([3])), "componentType": 5121}
    sparse = {"count": 1, "indices": places, "values": {"bufferView": file.view(np.float32([0, 0, 1]))}}
    lift = file.add("accessors", componentType=5126, count=4, type="VEC3", sparse=sparse)
    targets = [{"POSITION": file.array(SQUARE)}, {"POSITION": lift}]
    paint = {"COLOR_0": file.array(SQUARE), "TEXCOORD_0": file.array(SQUARE[:, :2])}
    material = file.add("materials", name="silk")
    strip = file.primitive(indices=None, attributes=paint, mode=5, targets=targets, material=material)
    node = file.shown(strip, scale=[2, 2, 2], weights=[0, 0.5])
    file.json["scene"] = file.add(
        "scenes", nodes=[file.add("nodes", children=[node], matrix=[*np.eye(4).flat])]
    )
    file.clip(node, "weights", [0, 1], [0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 0], "CUBICSPLINE")
    return file


def seeds():
    return [arm().text(), arm().binary(), morphing().text(), morphing().binary()]
