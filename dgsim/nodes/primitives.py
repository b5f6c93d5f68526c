"""The history nodes that make Maya's polygon primitives."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry import primitives
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Bool, Context, Enum, Float, Float3, Int, Node, Plug
from dgsim.nodes.mesh_data import MeshData

MOST_FACES = 20_000_000


class Primitive(Node, type_name="polyPrimitive", abstract=True):
    """Makes a mesh from a few numbers."""

    is_history = True
    # Takes the node's inputs as keywords, each under the name that it has in the class body.
    build: ClassVar[Callable[..., Mesh]]

    axis = Float3("ax", (0, 1, 0), keyable=True, section="Shape", doc="Where the primitive's +Y points.")
    output = MeshData("out", affected_by=[axis], doc="The mesh, to connect to a shape's inMesh.")

    def face_count(self, inputs: dict[str, Any]) -> int:
        raise NotImplementedError

    def compute(self, plug: Plug, context: Context) -> Mesh:
        declared = {key: value for key, value in vars(type(self)).items() if getattr(value, "affects", ())}
        inputs = {key: context[attribute] for key, attribute in declared.items()}
        if (faces := self.face_count(inputs)) > MOST_FACES:
            raise DgsimError(
                f"{self} would have {faces:,} faces; use subdivisions for {MOST_FACES:,} at most."
            )
        with np.errstate(over="ignore", invalid="ignore"):
            mesh = type(self).build(**inputs, axis=context[self.axis])
        if not np.isfinite(mesh.points).all():
            raise DgsimError(f"{self} is too large for 32 bits; use a smaller size.")
        return mesh


_INPUT: dict[str, Any] = {"affects": [Primitive.output], "section": "Shape"}


def _size(short: str, default: float, doc: str) -> Float:
    # Maya's minimum, 0.01 cm, in metres.
    return Float(
        short, default, min=1e-4, type="doubleLinear", unit="scene units", keyable=True, doc=doc, **_INPUT
    )


def _count(short: str, default: int, least: int, doc: str) -> Int:
    return Int(short, default, min=least, soft_max=50, keyable=True, doc=doc, **_INPUT)


def _uv_choice(default: int, labels: list[str], doc: str) -> Enum:
    return Enum("cuv", default, name="createUVs", labels=["None", *labels], doc=doc, **_INPUT)


class PolyPlane(Primitive, type_name="polyPlane"):
    """A flat sheet of quads in XZ."""

    build = staticmethod(primitives.plane)

    width = _size("w", 1, "The size along X.")
    height = _size("h", 1, "The size along Z.")
    subdivisions_width = _count("sw", 10, 1, "Faces along X.")
    subdivisions_height = _count("sh", 10, 1, "Faces along Z.")
    create_uvs = _uv_choice(
        1,
        ["Normalization Off", "Normalize and Preserve Aspect Ratio"],
        "1 fills the unit square with the UVs; 2 keeps the sheet's proportions.",
    )

    def face_count(self, inputs: dict[str, Any]) -> int:
        return inputs["subdivisions_width"] * inputs["subdivisions_height"]


class PolyCube(Primitive, type_name="polyCube"):
    """A box of quads."""

    build = staticmethod(primitives.cube)

    width = _size("w", 1, "The size along X.")
    height = _size("h", 1, "The size along Y.")
    depth = _size("d", 1, "The size along Z.")
    subdivisions_width = _count("sw", 1, 1, "Faces along X.")
    subdivisions_height = _count("sh", 1, 1, "Faces along Y.")
    subdivisions_depth = _count("sd", 1, 1, "Faces along Z.")
    create_uvs = Int(
        "cuv",
        3,
        name="createUVs",
        min=0,
        max=4,
        doc="0 makes no UVs; the rest all make one layout.",
        **_INPUT,
    )

    def face_count(self, inputs: dict[str, Any]) -> int:
        x, y, z = (inputs[f"subdivisions_{side}"] for side in ("width", "height", "depth"))
        return 2 * (x * y + y * z + z * x)


class PolySphere(Primitive, type_name="polySphere"):
    """A sphere of quads, with triangles at its poles."""

    build = staticmethod(primitives.sphere)

    radius = _size("r", 1, "The radius.")
    subdivisions_axis = _count("sa", 20, 3, "Faces around the axis.")
    subdivisions_height = _count("sh", 20, 3, "Faces from pole to pole.")
    create_uvs = _uv_choice(
        2, ["Pinched at pole", "Sawtooth at pole"], "1 gives each pole one UV; 2 gives it one for each face."
    )

    def face_count(self, inputs: dict[str, Any]) -> int:
        return inputs["subdivisions_axis"] * inputs["subdivisions_height"]


class PolyCylinder(Primitive, type_name="polyCylinder"):
    """A closed cylinder, centred on its axis."""

    build = staticmethod(primitives.cylinder)

    radius = _size("r", 1, "The radius.")
    height = _size("h", 2, "The length along the axis.")
    subdivisions_axis = _count("sa", 20, 3, "Faces around the axis.")
    subdivisions_height = _count("sh", 1, 1, "Faces along the axis.")
    subdivisions_caps = _count("sc", 0, 0, "Rings on each cap. With 0, a cap is one polygon.")
    round_cap = Bool("rcp", doc="Makes domes of caps that have rings.", **_INPUT)
    create_uvs = _uv_choice(
        2,
        ["Normalization Off", "Normalize", "Normalize and Preserve Aspect Ratio"],
        "0 makes no UVs; the rest all make one layout.",
    )

    def face_count(self, inputs: dict[str, Any]) -> int:
        return inputs["subdivisions_axis"] * (inputs["subdivisions_height"] + 2 * inputs["subdivisions_caps"])


class PolyCone(Primitive, type_name="polyCone"):
    """A closed cone, centred on its axis."""

    build = staticmethod(primitives.cone)

    radius = _size("r", 1, "The radius of the base.")
    height = _size("h", 2, "The length along the axis.")
    subdivisions_axis = _count("sa", 20, 3, "Faces around the axis.")
    subdivisions_height = _count("sh", 1, 1, "Faces along the axis.")
    subdivisions_cap = _count("sc", 0, 0, "Rings on the base. With 0, it is one polygon.")
    create_uvs = _uv_choice(
        2,
        ["Normalization Off", "Normalize", "Normalize and Preserve Aspect Ratio"],
        "0 makes no UVs; the rest all make one layout.",
    )

    def face_count(self, inputs: dict[str, Any]) -> int:
        return inputs["subdivisions_axis"] * (inputs["subdivisions_height"] + inputs["subdivisions_cap"])


class PolyTorus(Primitive, type_name="polyTorus"):
    """A ring of quads about its axis."""

    build = staticmethod(primitives.torus)

    radius = _size("r", 1, "From the axis to the middle of the tube.")
    section_radius = _size("sr", 0.5, "The radius of the tube.")
    twist = Float(
        "tw",
        type="doubleAngle",
        unit="degrees",
        keyable=True,
        doc="Turns the vertices about the tube.",
        **_INPUT,
    )
    subdivisions_axis = _count("sa", 20, 3, "Faces around the axis.")
    subdivisions_height = _count("sh", 20, 3, "Faces around the tube.")
    create_uvs = Bool("cuv", True, name="createUVs", doc="Makes UVs that fill the unit square.", **_INPUT)

    def face_count(self, inputs: dict[str, Any]) -> int:
        return inputs["subdivisions_axis"] * inputs["subdivisions_height"]
