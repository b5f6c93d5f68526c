"""The body for flesh, jelly and foam."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dgsim.base.errors import DgsimError
from dgsim.geometry.proxy import Chain, Proxy
from dgsim.graph import Enum, Int, is_off
from dgsim.nodes.nucleus import soft_material, soft_skeleton
from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.nucleus.deformable import Deformable
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.plasticity import Plasticity, yielding
from dgsim.nodes.nucleus.pyro import SurfacePyro
from dgsim.nodes.nucleus.redeclaring import applying_if, inert
from dgsim.nodes.nucleus.repulsion import OwnZones, Repelled
from dgsim.nodes.nucleus.resolution import PROXY_ATTRIBUTES, SimulationResolution, is_reduced, surface_proxy
from dgsim.nodes.nucleus.simulation_data import stress_attributes
from dgsim.nodes.nucleus.soft_material import SoftMaterial
from dgsim.nodes.nucleus.soft_skeleton import SoftSkeleton
from dgsim.solver.material_inputs import MODES, SelfPasses, Solving
from dgsim.solver.solid_inputs import Solid

if TYPE_CHECKING:
    from dgsim.geometry.lumps import Lump

_USUAL_TETS, _FINEST = 1600, 24  # for the resolution that a new body is given


class NSoftBody(
    SurfacePyro,
    SoftSkeleton,
    Plasticity,
    SoftMaterial,
    OwnZones,
    Repelled,
    SimulationResolution,
    Deformable,
    type_name="nSoftBody",
):
    """A closed mesh that moves as an elastic solid. It rests in the shape that it has at the start frame."""

    default_name = "nSoftBodyShape"
    proxy_attributes = ("volumeResolution", *PROXY_ATTRIBUTES)

    volume_resolution = Int(
        "vres",
        10,
        min=1,
        max=1000,
        soft_max=40,
        doc="The lattice's cells along the body's longest side. Twice as many take about 16 times as long. "
        "It is read at the start.",
        **sent_to(NBase.current_state, "Resolution", keyable=False),
    )

    solver_mode = Enum(
        "slmd",
        labels=MODES,
        doc="local needs more substeps the stiffer and finer the body is. multigrid takes few at any "
        "stiffness, each about five times as costly, and refuses plasticity. automatic takes the quicker.",
        **sent_to(NBase.current_state, "Material", keyable=False),
    )

    stress, stress_max = stress_attributes(
        "Pa", 5000, "the von Mises stress, or the pressure if that is more."
    )
    measure_bending = inert(
        Deformable.measure_bending, "A soft body bends by stretching, which is always measured."
    )

    push_out = applying_if(NBase.push_out, is_off("useZones"))
    push_out_radius = applying_if(NBase.push_out_radius, is_off("useZones"))
    point_mass = inert(NBase.point_mass, "A soft body weighs what its density and volume give.")
    mass_maps = NBase.mass_maps.redeclared(of=point_mass)
    damp = inert(NBase.damp, "A soft body has damping, in seconds, instead.")
    damp_maps = NBase.damp_maps.redeclared(of=damp)
    rest_length_scale = inert(NBase.rest_length_scale, "A soft body keeps the size that it has at the start.")

    @classmethod
    def proxy(cls, start: BodyDescription, name: str) -> Proxy:
        from dgsim.geometry.enclosure import enclose  # loads scipy
        from dgsim.geometry.lattice import Lattice

        if is_reduced(start.values):
            with _naming(name, "inputMesh"):
                enclose(start.mesh)  # so that a fault is named by its visible vertices
        surface = surface_proxy(start, name)
        with _naming(name, "inputMesh" if start.links["customMesh"] is None else "simulationMesh"):
            lattice = Lattice((surface or start).mesh, start.values["volumeResolution"])
        return Chain(surface, lattice) if surface else lattice

    @classmethod
    def as_solved(cls, body: BodyDescription, setting: Setting) -> BodyDescription:
        return soft_skeleton.led(body, setting)

    @classmethod
    def material(cls, body: BodyDescription, setting: Setting) -> Solid:
        return soft_material.material(body, setting)

    @classmethod
    def own_effects(cls, body: BodyDescription, setting: Setting) -> Iterator[object]:
        yield SelfPasses(body.values["maxSelfCollisionIterations"])
        if mode := body.values["solverMode"]:
            yield Solving(MODES[mode])
        if law := yielding(body):
            yield law


def planned_lumps(start: BodyDescription, name: str) -> list[Lump]:
    """It refuses what `proxy` would, in a small part of the time."""
    from dgsim.geometry.enclosure import enclose  # loads scipy
    from dgsim.geometry.filling import plan

    with _naming(name, "inputMesh"):
        return [lump for lump, _ in plan(enclose(start.mesh), start.values["volumeResolution"])[1]]


def suited_resolution(lumps: list[Lump]) -> int:
    from dgsim.geometry.filling import cells_for

    return min(max(round(cells_for(lumps, _USUAL_TETS)), NSoftBody.volume_resolution.default), _FINEST)


@contextlib.contextmanager
def _naming(name: str, attribute: str) -> Iterator[None]:
    try:
        yield
    except DgsimError as error:
        raise type(error)(f"{name}.{attribute} cannot be a soft body: {error}") from None
