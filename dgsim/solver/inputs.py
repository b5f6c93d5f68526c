"""What the solver is told about one instant, in metres, kilograms and seconds. Nothing here loads torch."""

from __future__ import annotations

from typing import Literal, TypeVar, get_args

import attrs
import numpy as np

from dgsim.geometry.mesh import Topology
from dgsim.solver.grains.inputs import Grains
from dgsim.solver.rigid_inputs import Rigid
from dgsim.solver.rod_inputs import Rod
from dgsim.solver.solid_inputs import Solid

Quality = Literal["draft", "normal", "high", "reference"]
QUALITIES: tuple[Quality, ...] = get_args(Quality)
Elements = Literal["vertex", "edge", "face"]  # each includes those before it
SelfElements = Literal["vertex", "vertex-edge", "vertex-face", "full"]
BallSizing = Literal["manual", "average", "shortest", "longest", "middle"]
Vector = tuple[float, float, float]
Identity = tuple[str, int]  # the same for one body at every frame
Kind = TypeVar("Kind")
Varying = float | np.ndarray  # one value, or a frozen array with one for each point of the input mesh


@attrs.frozen(kw_only=True)
class Material:
    density: Varying = 0.2  # kg/m^2
    stretch_warp: Varying = 2000.0  # N/m
    stretch_weft: Varying = 2000.0  # N/m
    compression: Varying | None = None  # N/m; None lets the cloth buckle at a scale that its mesh cannot show
    shear: Varying = 100.0  # N/m
    bend: Varying = 2e-5  # N m
    stretch_limit: Varying = 1.0  # the strain that no yarn exceeds
    stretch_damping: Varying = 0.0  # s: a mode of angular frequency w has the damping ratio w / 2 times this
    bend_damping: Varying = 0.0  # s
    drag: Varying = 0.0  # m/s: the air's force per area is this times its density and the cloth's speed


AnyMaterial = Material | Solid | Rod | Rigid | Grains
BODY_KINDS: dict[type, str] = {
    Material: "cloth",
    Solid: "softBody",
    Rod: "strands",
    Rigid: "dynamicCollider",
    Grains: "particles",
}


@attrs.frozen(kw_only=True)
class Balls:
    """Self-collision between a ball at each point, instead of between the surface's elements."""

    sizing: BallSizing = "average"  # of the edges at a point
    size: float = 0.49  # the radius over that length; in metres if manual
    stiffness: float = 1.0  # as `Surface.strength`
    damping: float = 0.5  # the ratio, of a ball that is not firm
    bounce: float = 0.0  # of one that is


@attrs.frozen(kw_only=True)
class Zones:
    """Faces that repel points softly from the front. `Surface.push_out` brings them back from behind.

    The widths are measured from `Surface.thickness`, so that they follow whatever thins or thickens it.
    """

    margin: Varying = 0.0  # m, from there out to where the repulsion starts
    core_margin: Varying = 0.0  # m, to where edges and faces are stopped
    strength: float = 0.75  # as `Surface.strength`
    damping: float = 1.0  # the ratio


@attrs.frozen(kw_only=True)
class Surface:
    """How a body meets others. Between two, frictions and bounces are averaged, and holds add up."""

    thickness: Varying = 0.002  # m, kept free on each side
    friction: Varying = 0.3  # while sliding
    static_friction: Varying = 0.0  # before sliding; counts only where it is above `friction`
    bounce: Varying = 0.0
    stickiness: Varying = 0.0  # holds against pulling off and sliding: 1 bears twice the cloth's weight
    adhesion: Varying = 0.0  # the same, but only against pulling off
    strength: Varying = 1.0  # 1 is firm; less is a spring that cloth can pass through; 0 is no contact

    collide: bool = True  # with other bodies and the ground
    elements: Elements = "face"  # what it meets other bodies with
    zones: Zones | None = None
    zone_elements: Elements = "vertex"  # in place of `elements`, against a body that has zones
    interacts: bool = True  # with other cloth
    layer: float = 0.0  # a lower one pushes a higher one; from a difference of 1, without yielding
    groups: tuple[str, ...] = ()
    accepts: tuple[str, ...] = ()  # the groups that it meets; empty is all
    accepted_deformables: tuple[str, ...] = ()  # the same, of cloth, soft bodies and strands alone
    accepted_kinds: tuple[str, ...] = ()  # the same, of solved bodies by `BODY_KINDS`
    meets_particles: bool = True
    accepted_particles: tuple[str, ...] = ()  # as `accepts`, which a collider uses for them too

    self_collide: bool = True
    self_elements: SelfElements = "full"
    self_width: float = 1.0  # times the thickness
    balls: Balls | None = None

    # Of what crosses this body, and then of where it crosses itself.
    trapped_check: bool = True  # contact lets go there; a collider also sends the cloth to its outside
    crossover_push: float = 1.0  # how quickly the crossing is undone
    self_trapped_check: bool = True
    self_crossover_push: float = 1.0
    push_out: float = 0.0  # the share of their depth by which points behind it are lifted; negative: in front
    push_out_radius: float = 0.0  # m, the depth within which they are


@attrs.frozen
class Pin:
    vertices: np.ndarray  # frozen indices into the input mesh
    strength: Varying = 1.0  # one, or one for each of `vertices`: 1 holds exactly, less softly, 0 not at all


@attrs.frozen(kw_only=True)
class Affected:
    """`effects` holds the settings of features, each an `attrs` instance. One that is off is left out."""

    effects: tuple[object, ...] = ()

    def effect(self, kind: type[Kind]) -> Kind | None:
        return next((effect for effect in self.effects if isinstance(effect, kind)), None)


@attrs.frozen(kw_only=True)
class Body(Affected):
    """Cloth, a soft body, strands or a rigid body, by its material; or with none a collider."""

    name: str = attrs.field(eq=False)  # for messages
    points: np.ndarray  # [n, 3] frozen float64, in world space: where a collider and the pins are
    topology: Topology
    material: AnyMaterial | None = None
    surface: Surface = Surface()
    pins: tuple[Pin, ...] = ()
    quality: Quality | None = None  # None takes the world's

    @property
    def fabric(self) -> Material:
        """The material of a body that is known to be cloth."""
        assert isinstance(self.material, Material)
        return self.material

    def is_in(self, groups: tuple[str, ...]) -> bool:
        """No names leave out no body."""
        return not groups or not set(groups).isdisjoint(self.surface.groups)

    def is_of(self, kinds: tuple[str, ...]) -> bool:
        """Likewise. Only a solved body has a kind, and can be left out by it."""
        return not (kinds and self.material) or BODY_KINDS[type(self.material)] in kinds


@attrs.frozen(kw_only=True)
class Ground:
    origin: Vector = (0.0, 0.0, 0.0)
    normal: Vector = (0.0, 1.0, 0.0)  # of unit length
    friction: float = 0.3
    bounce: float = 0.0
    stickiness: float = 0.0


@attrs.frozen(kw_only=True)
class World(Affected):
    name: str = attrs.field(default="the solver", eq=False)  # for messages
    duration: float = 1 / 24  # s, from the frame before to this one
    gravity: Vector = (0.0, -9.81, 0.0)
    air_density: float = 0.0  # kg/m^3
    ground: Ground | None = None
    quality: Quality = "normal"
    least_substeps: int = 1
    most_substeps: int | None = None  # None leaves it to the quality
    error_limit: float | None = None  # the false stretch that alone sets the substeps, instead of the quality
    contact_iterations: int = 4  # the most in a substep
    contact_softness: float = 0.0  # from 0 to 1, how much less of a gap those after the first defend
    layer_range: float = 4.0  # bodies meet only if their layers are closer than this


@attrs.frozen
class Inputs:
    world: World
    bodies: tuple[Body, ...]
    identities: tuple[Identity, ...] = ()  # of the bodies, for whatever refers to them
