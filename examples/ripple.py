"""A plug-in with one node type. Load it with `cmds.loadPlugin("examples/ripple.py")`."""

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.graph import Context, Float, Node, Plug, Time
from dgsim.nodes.mesh_data import MeshData

__version__ = "1.0"


class Ripple(Node, type_name="ripple"):
    """Lifts a mesh in rings that spread from its origin, as from a stone in a pond."""

    input_geometry = MeshData("ig", doc="The mesh at rest.")
    time = Time("tim", follows_scene=True, doc="The frame.")
    amplitude = Float("amp", 0.05, keyable=True, unit="scene units", section="Wave", doc="A crest's height.")
    wavelength = Float("wl", 0.5, min=1e-6, unit="scene units", section="Wave", doc="From crest to crest.")
    frequency = Float("fq", 1, min=0, unit="Hz", section="Wave", doc="Crests that pass in a second.")
    output_geometry = MeshData(
        "og", affected_by=[input_geometry, time, amplitude, wavelength, frequency], doc="The rippling mesh."
    )

    def compute(self, plug: Plug, context: Context) -> Mesh:
        mesh = context[self.input_geometry]
        seconds = context[self.time] / context.settings.frame_rate
        x, y, z = mesh.points.T
        cycles = np.hypot(x, z) / context[self.wavelength] - seconds * context[self.frequency]
        lift = context[self.amplitude] * np.cos(2 * np.pi * cycles)
        return mesh.with_points(np.column_stack([x, y + lift, z]))
