"""The collider that has mass, and moves as a rigid body."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs
import numpy as np

from dgsim.base.content import content_key
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Context, Float, Float3, Plug, is_off
from dgsim.nodes.nucleus.aiming import ColliderAim
from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.nucleus.deformable import Deformable
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.pyro import ColliderPyro
from dgsim.nodes.nucleus.redeclaring import inert
from dgsim.solver.inputs import Surface
from dgsim.solver.rigid_inputs import Rigid

if TYPE_CHECKING:
    from dgsim.geometry.inertia import Inertia

_MEASURED: dict[bytes, Inertia] = {}  # the last used comes last
_MEASURES_KEPT = 1000
_LIGHTEST = 1e-3  # kg/m^3
_RIGID = "A dynamic collider keeps its shape."
_BY_VOLUME = "A dynamic collider has its own mass or density."
_FASTEST_SPIN = 1e5  # degrees/s


class NDynamicCollider(ColliderAim, ColliderPyro, Deformable, type_name="nDynamicCollider"):
    """A closed mesh that falls, slides and tumbles in the shape that it has at the start frame."""

    default_name = "nDynamicColliderShape"

    _material = sent_to(NBase.current_state, "Material")
    density = Float(
        "dens",
        500,
        min=_LIGHTEST,
        max=1e9,
        soft_max=8000,
        unit="kg/m^3",
        applies_if=is_off("mass"),
        doc="The body weighs this times its volume. Wood has about 500, and steel 7800.",
        **_material,
    )
    mass = Float(
        "mas",
        0,
        min=0,
        max=1e12,
        soft_max=100,
        unit="kg",
        doc="Above 0, this replaces density. It is spread evenly through the volume.",
        **_material,
    )
    initial_spin = Float3(
        "ispn",
        unit="degrees/s",
        doc="Is added to the body's spin whenever it starts or is switched on: about the world's axes, "
        "through its centre of mass.",
        **sent_to(NBase.current_state, "Start"),
    )

    point_mass = inert(NBase.point_mass, _BY_VOLUME)
    mass_maps = NBase.mass_maps.redeclared(of=point_mass)
    damp = inert(NBase.damp, _RIGID)
    damp_maps = NBase.damp_maps.redeclared(of=damp)
    rest_length_scale = inert(NBase.rest_length_scale, _RIGID)
    self_collide = inert(NBase.self_collide, _RIGID)
    self_collision_flag = inert(NBase.self_collision_flag, _RIGID)
    max_self_collision_iterations = inert(NBase.max_self_collision_iterations, _RIGID)
    self_collide_width_scale = inert(Deformable.self_collide_width_scale, _RIGID)
    self_trapped_check = inert(Deformable.self_trapped_check, _RIGID)
    self_crossover_push = inert(Deformable.self_crossover_push, _RIGID)
    simulation_data = inert(Deformable.simulation_data, _RIGID)
    measure_bending = inert(Deformable.measure_bending, _RIGID)
    damage_start = inert(Deformable.damage_start, _RIGID)
    damage_build_up = inert(Deformable.damage_build_up, _RIGID)
    damage_recovery = inert(Deformable.damage_recovery, _RIGID)
    deformable_interaction = inert(Deformable.deformable_interaction, "Colliders are met either way.")
    deformable_group = inert(Deformable.deformable_group, "A collider has acceptedGroups and kinds.")

    def describe(self, plug: Plug, context: Context) -> BodyDescription:
        body = super().describe(plug, context)
        if body.pins:
            raise DgsimError(
                f"{self}.pins: a dynamic collider cannot be pinned; remove its pins, and attach it or key "
                "active off instead."
            )
        unused = {it.name: it.default for it in self.schema.pulled[plug.attribute] if it.inert == _RIGID}
        return attrs.evolve(body, values={**body.values, **unused})

    @classmethod
    def proxy(cls, start: BodyDescription, name: str) -> None:
        measured(start.mesh, name)  # to fail before any work

    @classmethod
    def material(cls, body: BodyDescription, setting: Setting) -> Rigid:
        if not (mass := body.values["mass"]):
            return Rigid(density=body.values["density"])
        volume = measured(setting.start.mesh, setting.name).volume * setting.space_scale**3
        return Rigid(density=max(mass / volume, _LIGHTEST))

    @classmethod
    def own_surface(cls, usual: Surface, body: BodyDescription, setting: Setting) -> Surface:
        return attrs.evolve(usual, self_collide=False, accepted_deformables=())

    @classmethod
    def own_velocities(cls, body: BodyDescription, points: np.ndarray, name: str) -> np.ndarray | None:
        if not any(spin := body.values["initialSpin"]):
            return None
        if max(map(abs, spin)) > _FASTEST_SPIN:
            raise DgsimError(f"{name}.initialSpin is over {_FASTEST_SPIN:,.0f} degrees/s; give a slower one.")
        return np.cross(np.radians(spin), points - measured(body.mesh.with_points(points), name).centre)


def measured(mesh: Mesh, name: str) -> Inertia:
    from dgsim.geometry.inertia import inertia_of  # loads scipy

    key = content_key(mesh.points, mesh.topology.counts, mesh.topology.indices)
    try:
        _MEASURED[key] = _MEASURED.pop(key) if key in _MEASURED else inertia_of(mesh)
    except DgsimError as error:
        raise type(error)(f"{name}.inputMesh cannot be a dynamic collider: {error}") from None
    for old in list(_MEASURED)[:-_MEASURES_KEPT]:
        del _MEASURED[old]
    return _MEASURED[key]
