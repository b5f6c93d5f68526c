"""The body for hair, ropes and cables."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh, same_polygons
from dgsim.graph import Bool, Context, Enum, Graph, Plug
from dgsim.nodes.nucleus import strand_breakage, strand_holds, strand_material
from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.nucleus.deformable import Deformable
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import own
from dgsim.nodes.nucleus.playback import ClothPlayback
from dgsim.nodes.nucleus.pyro import StrandPyro
from dgsim.nodes.nucleus.redeclaring import also_sampling, inert
from dgsim.nodes.nucleus.repulsion import Repelled
from dgsim.nodes.nucleus.simulation_data import stress_attributes
from dgsim.nodes.nucleus.strand_anchors import Anchors, Hold, HoldLink, attached
from dgsim.nodes.nucleus.strand_attaching import StrandAttaching
from dgsim.nodes.nucleus.strand_breakage import VISIBLE_MAP, StrandBreakage
from dgsim.nodes.nucleus.strand_holds import StrandPinning
from dgsim.nodes.nucleus.strand_material import StrandMaterial
from dgsim.nodes.nucleus.strand_preset_choice import StrandPresetChoice
from dgsim.solver.inputs import Surface
from dgsim.solver.rod_inputs import Rod

if TYPE_CHECKING:
    from dgsim.geometry.proxy import Proxy

SEGMENT_SHARES = {"full": 1.0, "50%": 1 / 2, "33%": 1 / 3, "25%": 1 / 4}
GUIDE_SHARES = {"full": 1.0, "50%": 0.5, "25%": 0.25, "10%": 0.1}
_NO_FACES = "It acts through faces, and strands have none."


class NStrands(
    StrandPyro,
    StrandBreakage,
    StrandAttaching,
    StrandPinning,
    StrandMaterial,
    StrandPresetChoice,
    Repelled,
    Deformable,
    type_name="nStrands",
):
    """Curves that move as rods, which stretch, bend and twist."""

    default_name = "nStrandsShape"
    proxy_attributes = ("segmentResolution", "guideDensity")

    attachments = HoldLink(
        "atts",
        array=True,
        affects=[NBase.current_state],
        doc="From the outHold of each attach node that holds the strands.",
    )

    _resolution = sent_to(NBase.current_state, "Resolution", keyable=False)
    segment_resolution = Enum(
        "sgrs",
        labels=tuple(SEGMENT_SHARES),
        doc="The share of each strand's segments that is solved. The points between follow a spline. It is "
        "read at the start.",
        **_resolution,
    )
    guide_density = Enum(
        "gdns",
        labels=tuple(GUIDE_SHARES),
        doc="The share of the strands that is solved. The others follow the guides near them, and collide "
        "with nothing. It is read at the start.",
        **_resolution,
    )

    stress, stress_max = stress_attributes(
        "N", 10, "the force along the strand, with the pull that would stress it as its bend and twist do."
    )

    self_collide = Bool(
        "scld",
        doc="Whether the strands meet each other and themselves. On dense hair it takes most of the time.",
        **sent_to(NBase.current_state, "Collisions"),
    )

    self_collision_flag = inert(
        NBase.self_collision_flag, "Strands meet each other all along their segments."
    )
    output_mesh = also_sampling(ClothPlayback.output_mesh, own("radius"), own("mapSources"))

    thickness = inert(NBase.thickness, "Strands keep their radius free.")
    thickness_maps = NBase.thickness_maps.redeclared(of=thickness)
    point_mass = inert(NBase.point_mass, "Strands weigh what their density and radius give.")
    mass_maps = NBase.mass_maps.redeclared(of=point_mass)
    damp = inert(NBase.damp, "Strands have damping, in seconds, instead.")
    damp_maps = NBase.damp_maps.redeclared(of=damp)
    rest_length_scale = inert(NBase.rest_length_scale, "Strands keep the length that they have at the start.")

    push_out = inert(NBase.push_out, _NO_FACES)
    push_out_radius = inert(NBase.push_out_radius, _NO_FACES)
    self_trapped_check = inert(Deformable.self_trapped_check, _NO_FACES)
    self_crossover_push = inert(Deformable.self_crossover_push, _NO_FACES)
    wind_shadow_distance = inert(NBase.wind_shadow_distance, _NO_FACES)
    wind_shadow_diffusion = inert(NBase.wind_shadow_diffusion, _NO_FACES)
    wind_self_shadow = inert(Deformable.wind_self_shadow, _NO_FACES)
    air_push_distance = inert(NBase.air_push_distance, _NO_FACES)
    air_push_vorticity = inert(NBase.air_push_vorticity, _NO_FACES)
    force_field = inert(NBase.force_field, _NO_FACES)
    field_magnitude = inert(NBase.field_magnitude, _NO_FACES)
    field_magnitude_maps = NBase.field_magnitude_maps.redeclared(of=field_magnitude)
    field_distance = inert(NBase.field_distance, _NO_FACES)
    field_scale = inert(NBase.field_scale, _NO_FACES)

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._anchors: tuple[bytes, Anchors] | None = None

    def release(self) -> None:
        super().release()
        self._anchors = None

    def describe(self, plug: Plug, context: Context) -> BodyDescription:
        if not len(context[self.input_mesh].topology.curve_counts):
            raise DgsimError(f"{self}.inputMesh has no curves; connect curves, as createCurves makes.")
        body = super().describe(plug, context)
        radii, masses = strand_material.sections(body, self)
        # So that editing these drops no frames.
        unused = {it.name: it.default for it in self.schema.pulled[plug.attribute] if it.inert == _NO_FACES}
        body = attrs.evolve(
            body,
            values={**body.values, **unused, "thickness": body.values["radius"]},
            maps={**body.maps, "thickness": radii},
            links={**body.links, "lineDensity": masses, VISIBLE_MAP: body.maps.get("breakStrain")},
            pins=(*body.pins, *strand_holds.chosen_pins(body, self)),
        )
        self.check_attached_group(body)
        holds = self.holds(context)
        return self._attached(body, holds, context) if holds else body

    def _attached(self, body: BodyDescription, holds: list[Hold], context: Context) -> BodyDescription:
        at_start = context.at(body.values["startFrame"])
        start = at_start[self.input_mesh]
        if not same_polygons(start, body.mesh):
            return body  # which the nucleus refuses
        first = self.holds(at_start)
        pinned = np.concatenate([np.empty(0, np.int32), *(pin.vertices for pin in body.pins)])
        key = Anchors.key(start, first, pinned)
        if not (self._anchors and self._anchors[0] == key):
            self._anchors = key, Anchors(start, first, pinned)
        return attached(body, self._anchors[1], holds)

    def finished(self, mesh: Mesh, context: Context) -> Mesh:
        if not mesh.is_curves:
            return mesh
        source = context["mapSources"].get("radius")
        # The map is read on the input, as the solver's is: `rootToTip` would differ on a stretched strand.
        radius_map = self.read_maps({"radius": source}, context["inputMesh"])["radius"] if source else None
        if radius_map and len(radius_map.values) != mesh.whole_count:
            return mesh  # a frame from before an edit
        topology = strand_material.shown_topology(mesh.topology, context["radius"], radius_map)
        return attrs.evolve(mesh, topology=topology)

    @classmethod
    def proxy(cls, start: BodyDescription, name: str) -> Proxy | None:
        segments = list(SEGMENT_SHARES.values())[start.values["segmentResolution"]]
        guides = list(GUIDE_SHARES.values())[start.values["guideDensity"]]
        if segments == guides == 1:
            return None
        from dgsim.geometry.strand_proxy import StrandProxy  # loads scipy

        return StrandProxy(start.mesh, segments, guides)

    @classmethod
    def material(cls, body: BodyDescription, setting: Setting) -> Rod:
        return strand_material.material(body, setting)

    @classmethod
    def own_effects(cls, body: BodyDescription, setting: Setting) -> Iterator[object]:
        return strand_breakage.body_effects(body, setting)

    @classmethod
    def own_surface(cls, usual: Surface, body: BodyDescription, setting: Setting) -> Surface:
        return attrs.evolve(usual, self_elements="full")
