"""The body for hair, ropes and cables."""

from __future__ import annotations

import attrs

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Bool, Context, Plug, is_on
from dgsim.nodes.nucleus import strand_holds, strand_material
from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.nucleus.deformable import Deformable
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.playback import ClothPlayback
from dgsim.nodes.nucleus.redeclaring import also_sampling, applying_if, inert
from dgsim.nodes.nucleus.strand_holds import StrandPinning
from dgsim.nodes.nucleus.strand_material import StrandMaterial
from dgsim.solver.inputs import Surface
from dgsim.solver.rod_inputs import Rod


class NStrands(StrandPinning, StrandMaterial, Deformable, type_name="nStrands"):
    """Curves that move as rods, which stretch, bend and twist."""

    default_name = "nStrandsShape"

    self_collide = Bool(
        "scld",
        doc="Whether the strands meet each other and themselves. On dense hair it takes most of the time.",
        **sent_to(NBase.current_state, "Collisions"),
    )

    self_collide_width_scale = applying_if(Deformable.self_collide_width_scale, is_on("selfCollide"))
    self_collision_flag = inert(
        NBase.self_collision_flag, "Strands meet each other all along their segments."
    )
    output_mesh = also_sampling(ClothPlayback.output_mesh, NBase.current_state)

    thickness = inert(NBase.thickness, "Strands keep their radius free.")
    thickness_maps = NBase.thickness_maps.redeclared(of=thickness)
    point_mass = inert(NBase.point_mass, "Strands weigh what their density and radius give.")
    mass_maps = NBase.mass_maps.redeclared(of=point_mass)
    damp = inert(NBase.damp, "Strands have damping, in seconds, instead.")
    damp_maps = NBase.damp_maps.redeclared(of=damp)
    rest_length_scale = inert(NBase.rest_length_scale, "Strands keep the length that they have at the start.")

    def describe(self, plug: Plug, context: Context) -> BodyDescription:
        if not len(context[self.input_mesh].topology.curve_counts):
            raise DgsimError(f"{self}.inputMesh has no curves; connect curves, as createCurves makes.")
        body = super().describe(plug, context)
        radii, masses = strand_material.sections(body, self)
        return attrs.evolve(
            body,
            values={**body.values, "thickness": body.values["radius"]},
            maps={**body.maps, "thickness": radii},
            links={**body.links, "lineDensity": masses},
            pins=(*body.pins, *strand_holds.chosen_pins(body, self)),
        )

    def finished(self, mesh: Mesh, context: Context) -> Mesh:
        if not (body := context[self.current_state]):
            return mesh
        return Mesh(mesh.points, strand_material.shown_topology(body.mesh.topology, body))

    @classmethod
    def material(cls, body: BodyDescription, setting: Setting) -> Rod:
        return strand_material.material(body, setting)

    @classmethod
    def own_surface(cls, usual: Surface, body: BodyDescription, setting: Setting) -> Surface:
        return attrs.evolve(usual, self_elements="full")
