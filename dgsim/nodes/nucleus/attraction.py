"""Drawing a body to a cache or another take, while its pins go on following its input."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.graph import Float
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.guides import attraction_frequency
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.maps import Maps
from dgsim.solver.guide_inputs import Target


class TargetAttraction:
    attract_mesh = MeshData(
        "atms",
        type="generic",
        storable=False,
        affects=[BODY_STATE],
        section="Attract to Target",
        doc="A mesh with the body's vertices, in world space, such as a cache of another take.",
    )
    _target = sent_to(BODY_STATE, "Attract to Target", min=0)
    target_attract = Float(
        "tgat",
        0.5,
        soft_max=2,
        doc="Pulls each vertex toward attractMesh. At 1 it sags by 1 mm, and at 0.5 by 3 cm.",
        **_target,
    )
    target_attract_damp = Float(
        "tgdm",
        1,
        soft_max=1,
        doc="The damping ratio of that pull: at 0 it wobbles about the target, and at 1 it never overshoots.",
        **_target,
    )
    target_attract_maps = Maps("targetAttract", ("tgmp", "tgpv", "tgmt"), of=target_attract)


def check_target(body: BodyDescription, name: object) -> None:
    held, needed = len(body.links["attractMesh"].points), len(body.mesh.points)
    if held not in (0, needed):
        raise DgsimError(
            f"{name}.attractMesh has {held} vertices, but the body has {needed}; connect a take of this body."
        )


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    if not (body.kind and len(goals := body.links["attractMesh"].points)):
        return
    if np.any(strength := body.mapped("targetAttract", body.values["targetAttract"])):
        offsets = np.subtract(goals, body.mesh.points, dtype=np.float64) * setting.space_scale
        yield Target(
            offsets=frozen_array(offsets, np.float64),
            frequency=attraction_frequency(strength, locks=False),
            damping=body.values["targetAttractDamp"],
        )
