"""One body through a simulation: whether it takes part at a frame, as what, and how it comes in."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property, lru_cache

import attrs
import numpy as np

from dgsim.base.content import content_key, frozen_array
from dgsim.base.errors import DgsimError, warn
from dgsim.formats.ncache_state import from_channel
from dgsim.geometry.mesh import Mesh, same_polygons
from dgsim.geometry.opening import Opening
from dgsim.geometry.proxy import Proxy
from dgsim.nodes.nucleus import conversion, forces, lifecycle
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting
from dgsim.nodes.nucleus.places import Slot
from dgsim.nodes.nucleus.resampling import Resampler
from dgsim.nodes.nucleus.rigid import NRigid
from dgsim.solver.inner_state import fits
from dgsim.solver.inputs import Body
from dgsim.solver.members import Entrance, Member, Past
from dgsim.solver.tie_inputs import Unwelded

DECIMALS_OF_A_FRAME = 9  # so that 4.1 is a whole number of steps after 1.1
# In a cache's inner state, the motion of a proxy, which the visible points give only roughly.
PROXY_MOTION = "startProxyPositions", "startProxyVelocities"
_SWING = 2.5
_OPENINGS_KEPT = 3  # a frame and its neighbours


@attrs.frozen(eq=False, slots=False)
class Converted:
    description: BodyDescription
    mesh: Mesh  # from which the body has its points
    body: Body

    @cached_property
    def key(self) -> bytes:
        # The scene's points stand in for those in metres: they are half the size, and a cache's samples
        # outlive an edit, so each is hashed only once.
        return content_key(attrs.evolve(self.body, points=self.mesh.points))


class Role:
    """Converts a body either to be solved or to be followed. What is as in the last frame is kept."""

    def __init__(
        self, setting: Setting, unwelded: list[np.ndarray], resampler: Resampler | None, *, is_solved: bool
    ) -> None:
        self._is_solved, self._resampler = is_solved, resampler if is_solved else None
        self._last: Converted | None = None
        self.setting = attrs.evolve(setting, start=self._seen(setting.start), proxy=None)
        if self._resampler:
            self.setting = attrs.evolve(self.setting, proxy=setting.proxy, visible=setting.start.mesh)
            unwelded = list(map(self._resampler.chosen, unwelded))
        self.start = self.converted(setting.start)
        if is_solved and unwelded:
            self.start = attrs.evolve(self.start, body=_left_unwelded(self.start.body, unwelded))

    def converted(self, description: BodyDescription) -> Converted:
        last = self._last
        if last and description is last.description:
            return last
        seen, reduction = self._seen(description), self.setting.reduction
        if seen.kind:
            seen = seen.kind.as_solved(seen, self.setting)
        mesh = seen.mesh
        if last and mesh.points is last.mesh.points:
            points = last.body.points
        else:
            points = conversion.metres(
                mesh.points[reduction.kept] if reduction else mesh.points, self.setting.space_scale
            )
        body = conversion.body(seen, self.setting, points)
        if self._resampler and (joins := list(self._resampler.joins(description))):
            body = attrs.evolve(body, effects=forces.merged([*body.effects, *joins]))
        self._last = Converted(description, mesh, body)
        return self._last

    def _seen(self, body: BodyDescription) -> BodyDescription:
        if self._is_solved:
            return self._resampler(body) if self._resampler else body
        body = attrs.evolve(body, mesh=lifecycle.given_mesh(body))
        if not body.is_deformable:
            return body
        values = {attribute.name: attribute.default for attribute in NRigid.schema.roots} | dict(body.values)
        return attrs.evolve(body, values=values, kind=None, fabric=None, pins=())


class Career:
    """`described` gives the body's description a number of steps after the nucleus's start.

    `unwelded` gives the vertices that constraints may have to part.
    """

    def __init__(
        self,
        slot: Slot,
        start: BodyDescription,
        solver_start: float,
        new_setting: Callable[[], Setting],
        described: Callable[[int], BodyDescription],
        unwelded: Callable[[], list[np.ndarray]],
    ) -> None:
        self.start = start
        self._slot, self._new_setting, self._described = slot, new_setting, described
        self.first_step = max(
            math.ceil(round(start.values["startFrame"] - solver_start, DECIMALS_OF_A_FRAME)), 0
        )
        self._solver_start, self._unwelded = solver_start, unwelded
        self._roles: dict[bool, Role] = {}
        # Frames with the same tears share one topology.
        self._opened = lru_cache(_OPENINGS_KEPT)(lambda opening: opening.applied(start.mesh.topology))

    @cached_property
    def setting(self) -> Setting:
        """It is made when first needed, since reducing a collider takes time."""
        return self._new_setting()

    @cached_property
    def resampler(self) -> Resampler | None:
        return Resampler(self.setting) if self.setting.proxy else None

    @cached_property
    def first_mesh(self) -> Mesh | None:
        """What a cloth shows up to its start, or None if it is not solved from there."""
        first = self._present(self.first_step)
        return (
            lifecycle.start_mesh(first, self.setting.name) if first and lifecycle.is_solved(first) else None
        )

    def mesh_of(self, visible: np.ndarray, opening: Opening | None) -> Mesh:
        return Mesh(visible, self._opened(opening) if opening else self.start.mesh.topology)

    def shown(self, points: np.ndarray, opening: Opening | None, steps: float) -> Mesh:
        """The visible mesh this long after the nucleus's start, when the solver's points are these."""
        setting = self.setting
        if not setting.proxy:
            return self.mesh_of(points / setting.space_scale, opening)
        points, held = points / setting.space_scale, self.hard_pinned(steps)
        visible = setting.proxy.showing(opening, held)(points)
        # A surface that is drawn over a tear may have been drawn off a pin beside it.
        is_drawn = opening and not setting.proxy.visible_opening(opening)
        witnesses = points[setting.proxy.stand_ins[held]] if is_drawn else visible[held]
        return self.mesh_following(self._pinned(visible, held, witnesses, steps), setting.proxy, opening)

    def hard_pinned(self, steps: float) -> np.ndarray:
        """Visible vertices."""
        pins = conversion.all_pins(self._described(math.ceil(steps)))
        held = (pin.vertices[np.broadcast_to(pin.strength, len(pin.vertices)) >= 1] for pin in pins)
        return np.concatenate([np.zeros(0, int), *held])

    def mesh_following(self, visible: np.ndarray, proxy: Proxy, opening: Opening | None) -> Mesh:
        """From points in the input's order, and the proxy's own opening."""
        opening = proxy.visible_opening(opening)
        return self.mesh_of(visible[opening.sources] if opening else visible, opening)

    def _pinned(
        self, visible: np.ndarray, held: np.ndarray, witnesses: np.ndarray, steps: float
    ) -> np.ndarray:
        """A vertex with a hard pin is exactly at the input, though it lies between the proxy's points.

        The `witnesses` are places that show whether each pin has arrived.
        """
        before, after = (self._described(step(steps)) for step in (math.floor, math.ceil))
        if not (len(held) and self.resampler) or self.resampler.is_steered(after):
            return visible
        targets = before.mesh.points[held].astype(np.float64)
        targets += steps % 1 * (after.mesh.points[held] - targets)
        # Further than a swing about its stand-in explains, the pin itself has not arrived.
        reaches = (
            _SWING * np.linalg.norm(self.resampler.stand.offsets[held], axis=1) / self.setting.space_scale
        )
        is_near = np.linalg.norm(witnesses - targets, axis=1) <= reaches
        assert self.setting.proxy
        return self.setting.proxy.held_at(visible, held[is_near], targets[is_near])

    def member(self, step: int, duration: float) -> tuple[Member, Converted] | None:
        """The body at this step, or None if it takes no part."""
        if not (now := self._present(step)):
            return None
        is_solved = lifecycle.is_solved(now)
        if is_solved not in self._roles:
            self._roles[is_solved] = Role(self.setting, self._unwelded(), self.resampler, is_solved=is_solved)
        role, entrance = self._roles[is_solved], self._entrance(now, step, duration) if is_solved else None
        if entrance and self._leaves_past(step - 1):
            past, inner = self._past(role, step - 1, duration), self._inner(role, step - 1)
            entrance = attrs.evolve(entrance, past=past, inner=inner)
        if entrance and self.resampler:
            entrance = self.resampler.entrance(*_with_proxy_motion(entrance, now))
        converted = role.converted(now)
        member = Member(
            identity=self._slot,
            start=role.start.body,
            start_key=role.start.key,
            body=converted.body,
            entrance=entrance,
        )
        return member, converted

    def passing(self, member: Member, then: BodyDescription | None) -> tuple[Member, Converted] | None:
        """A member as it was described shortly before its frame. None if it played another role then."""
        is_same = then and then.values["isDynamic"] and lifecycle.is_solved(then) == member.is_solved
        if not (then and is_same and same_polygons(then.mesh, self.start.mesh)):
            return None
        converted = self._roles[member.is_solved].converted(then)
        return attrs.evolve(member, body=converted.body), converted

    def _leaves_past(self, step: int) -> bool:
        body = self._present(step)
        return bool(body and (cached := body.links["cachedMotion"]) and cached.has_past)

    def _inner(self, role: Role, step: int) -> dict[str, np.ndarray] | None:
        if (channel := self._described(step).links["cachedMotion"].inner) is None:
            return None
        if (inner := from_channel(channel)) and fits(inner, role.start.body):
            return inner
        warn(
            f"{self.setting.name}.internalState is damaged, or is of another mesh, start or version of "
            "dgsim. The body goes on from the cache without its creases or gas; to keep them, cache it again."
        )
        return None

    def _past(self, role: Role, step: int, duration: float) -> Past:
        first = lifecycle.first_entrance(self.start, self.setting)
        first = self.resampler.entrance(first, self.start) if self.resampler else first
        body = role.converted(self._described(step)).body
        return Past(body, (step - self.first_step) * duration, first.positions)

    def _present(self, step: int) -> BodyDescription | None:
        if step < self.first_step or not (body := self._described(step)).values["isDynamic"]:
            return None
        if not same_polygons(body.mesh, self.start.mesh):
            raise changed_topology(self.setting.name, self._solver_start + step)
        return body

    def _entrance(self, now: BodyDescription, step: int, duration: float) -> Entrance | None:
        if step == self.first_step:
            return lifecycle.first_entrance(now, self.setting)
        before = self._described(step - 1)
        if lifecycle.is_solved(before):
            return None
        # A collider turns into cloth before the step. A body that was off comes in after it.
        shown, at = (before, step - 1) if before.values["isDynamic"] else (now, step)
        positions = lifecycle.given_mesh(shown).points
        if self._leaves_past(step - 1):  # it is not starting, and so gets no initialVelocity
            still = dict.fromkeys(("initialVelocity", "initialSpin"), (0.0, 0.0, 0.0))
            now = attrs.evolve(now, values={**now.values, **still})
        return lifecycle.entrance(now, self.setting, positions, self._velocities(at, duration))

    def _velocities(self, step: int, duration: float) -> np.ndarray | None:
        """Of what was shown on the way to this step, unless that was a jump."""
        now = self._described(step)
        if (cached := now.links["cachedMotion"]) and cached.velocities is not None:
            return cached.velocities
        if cached and cached.stride is not None:
            limit = now.values["teleportDistance"]
            has_jumped = now.values["teleport"] or 0 < limit < np.linalg.norm(cached.stride, axis=1).max()
            return None if has_jumped else cached.stride / duration
        if step == 0 or now.values["teleport"]:
            return None
        before = self._described(step - 1)
        start, end = (lifecycle.given_mesh(body).points for body in (before, now))
        if start.shape != end.shape or bool(cached) != bool(before.links["cachedMotion"]):
            return None
        moves = np.subtract(end, start, dtype=np.float64)
        return (
            None
            if 0 < now.values["teleportDistance"] < np.linalg.norm(moves, axis=1).max()
            else moves / duration
        )


def _with_proxy_motion(entrance: Entrance, body: BodyDescription) -> tuple[Entrance, BodyDescription]:
    """It moves from the inner state to the values in which the resampler looks for it."""
    if not (inner := dict(entrance.inner or {})):
        return entrance, body
    motion = {name: inner.pop(name) for name in PROXY_MOTION if name in inner}
    values = {**body.values, **motion, "initialVelocity": (0.0, 0.0, 0.0)}
    return attrs.evolve(entrance, inner=inner), attrs.evolve(body, values=values)


def changed_topology(name: str, frame: float) -> DgsimError:
    return DgsimError(
        f"{name}.inputMesh has other points or faces at frame {frame:g} than at the start; "
        "give it a mesh whose topology stays the same."
    )


def _left_unwelded(body: Body, vertices: list[np.ndarray]) -> Body:
    own = [effect.vertices for effect in body.effects if isinstance(effect, Unwelded)]
    others = (effect for effect in body.effects if not isinstance(effect, Unwelded))
    apart = Unwelded(frozen_array(np.unique(np.concatenate(vertices + own)), np.int32))
    return attrs.evolve(body, effects=(*others, apart))
