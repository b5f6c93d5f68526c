"""A plug-in force in plain torch. Load it with `cmds.loadPlugin("examples/buoyancy.py")`."""

import torch

from dgsim.graph import Float
from dgsim.nodes.forces.scripted import BodyTensors, TorchForce, Values, force_input

__version__ = "1.0"


class Buoyancy(TorchForce, type_name="buoyancy"):
    """Water, which lifts and slows the cloth that is under its surface."""

    level = Float("lvl", 0, unit="scene units", doc="The height of the surface.", **force_input("Water"))
    depth = Float("dep", 0.4, min=0.01, unit="m", doc="Where cloth is fully wet.", **force_input("Water"))
    lift = Float("lft", 2, min=0, doc="On wet cloth, in multiples of its weight.", **force_input("Water"))
    drag = Float("drg", 8, min=0, max=20, unit="1/s", doc="How fast wet cloth slows.", **force_input("Water"))

    @staticmethod
    def force(body: BodyTensors, values: Values) -> torch.Tensor:
        below = values["level"] * body.metres_per_unit - body.positions[:, 1]
        wetness = torch.clamp(below / values["depth"], 0, 1)
        accelerations = -values["drag"] * body.velocities * (below > 0)[:, None]
        accelerations[:, 1] += 9.81 * values["lift"] * wetness
        return body.masses[:, None] * accelerations
