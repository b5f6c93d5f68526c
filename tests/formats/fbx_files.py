"""Small FBX files in text, made object by object."""

import numpy as np

TICKS = 46_186_158_000  # in a second
SQUARE = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])


def array(name, values):
    flat = np.ravel(values).tolist()
    return f"{name}: *{len(flat)} {{\n a: {','.join(map(str, flat))}\n}}\n"


def properties(**values):
    """`Lcl_Rotation` stands for 'Lcl Rotation'."""
    rows = (
        f'P: "{name.replace("_", " ")}", "", "", "A",{",".join(map(str, np.ravel(value).tolist()))}\n'
        for name, value in values.items()
    )
    return f"Properties70:  {{\n{''.join(rows)}}}\n"


def layer(kind, mapping, content, name="", indexed=True, number=0):
    reference = "IndexToDirect" if indexed else "Direct"
    return (
        f'LayerElement{kind}: {number} {{\nName: "{name}"\nMappingInformationType: "{mapping}"\n'
        f'ReferenceInformationType: "{reference}"\n{content}}}\n'
    )


def moved(*offset):
    matrix = np.eye(4)
    matrix[3, :3] = offset
    return matrix


class Fbx:
    def __init__(self, **settings):
        self.settings = {"UnitScaleFactor": 1, "TimeMode": 11} | settings
        self.objects, self.links, self.current_take = [], [], ""

    def add(self, kind, name, variety, content="", *owners):
        number = len(self.objects) + 1
        self.objects.append(f'{kind}: {number}, "{kind}::{name}", "{variety}" {{\n{content}}}\n')
        for owner in owners:
            self.link(number, owner)
        return number

    def link(self, member, owner, attribute=None):
        self.links.append(
            f'C: "OP",{member},{owner}, "{attribute}"' if attribute else f'C: "OO",{member},{owner}'
        )

    def node(self, name, parent=0, **values):
        return self.add("Model", name, "Null", properties(**{"InheritType": 1} | values), parent)

    def mesh(self, *nodes, points=SQUARE, faces=((0, 1, 2, 3),), more=""):
        corners = [corner for face in faces for corner in (*face[:-1], ~face[-1])]
        content = array("Vertices", points) + array("PolygonVertexIndex", corners) + more
        return self.add("Geometry", "", "Mesh", content, *nodes)

    def skin(self, mesh, clusters, more=""):
        """Each cluster is a joint, its world matrix when it was bound, and a weight for each vertex."""
        skin = self.add("Deformer", "", "Skin", more, mesh)
        for joint, bind, weights in clusters:
            used = np.flatnonzero(weights)
            content = array("Indexes", used) + array("Weights", np.array(weights)[used])
            content += array("Transform", np.linalg.inv(bind)) + array("TransformLink", bind)
            self.link(joint, self.add("Deformer", "", "Cluster", content, skin))

    def take(self, name, first=None, last=None, fps=24):
        """Returns its layer."""
        span = {} if first is None else {"LocalStart": first, "LocalStop": last}
        ticks = {end: round(frame * TICKS / fps) for end, frame in span.items()}
        return self.add(
            "AnimationLayer", "", "", "", self.add("AnimationStack", name, "", properties(**ticks))
        )

    def key(self, take, target, attribute, keys, fps=24):
        """`keys` has a value, or three, by frame. They are joined by straight lines."""
        values = np.array(list(keys.values()), float).reshape(len(keys), -1)
        node = self.add("AnimationCurveNode", "", "", "", take)
        self.link(node, target, attribute)
        for part, column in zip("XYZ" if values.shape[1] == 3 else [attribute], values.T, strict=True):
            content = array("KeyTime", [round(frame * TICKS / fps) for frame in keys])
            content += array("KeyValueFloat", column) + array("KeyAttrFlags", 4)
            content += array("KeyAttrDataFloat", [0] * 4) + array("KeyAttrRefCount", len(keys))
            self.link(self.add("AnimationCurve", "", "", content), node, f"d|{part}")

    def text(self):
        links = "\n".join(self.links)
        return (
            "; FBX 7.5.0 project file\nFBXHeaderExtension:  {\nFBXVersion: 7500\n}\n"
            f"GlobalSettings:  {{\n{properties(**self.settings)}}}\n"
            'Documents:  {\nDocument: 9999999, "", "Scene" {\nRootNode: 0\n}\n}\nDefinitions:  {\n}\n'
            f"Objects:  {{\n{''.join(self.objects)}}}\nConnections:  {{\n{links}\n}}\n"
            f'Takes:  {{\nCurrent: "{self.current_take}"\n}}\n'
        )

    def save(self, folder):
        (folder / "scene.fbx").write_text(self.text(), encoding="utf-8")
        return folder / "scene.fbx"
