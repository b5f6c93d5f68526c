"""A nucleus's results at any time: before the start, on a frame, or between two."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import attrs
import numpy as np

from dgsim.base.errors import warn
from dgsim.geometry.mesh import Mesh, same_polygons
from dgsim.geometry.opening import counterparts
from dgsim.graph import Context, Node
from dgsim.nodes.nucleus import lifecycle, notices, swarms
from dgsim.nodes.nucleus.events import Event, in_scene
from dgsim.nodes.nucleus.places import ACTIVE, Place, Slot
from dgsim.nodes.nucleus.reductions import Reductions
from dgsim.nodes.nucleus.roles import DECIMALS_OF_A_FRAME
from dgsim.nodes.nucleus.sampler import Sampler
from dgsim.nodes.nucleus.simulation_data import blended, with_measures
from dgsim.nodes.nucleus.timeline import Timeline
from dgsim.solver.members import Identity, Roll
from dgsim.solver.pyro.inputs import Pyro
from dgsim.solver.pyro.state import Smoke

if TYPE_CHECKING:
    from dgsim.geometry.proxy import Proxy
    from dgsim.geometry.volume import Volume
    from dgsim.solver.cast_state import CastState


@attrs.frozen(eq=False)
class Snapshot:
    """One whole frame, in SI."""

    roll: Roll
    motions: Mapping[Identity, tuple[np.ndarray, np.ndarray]]  # each solved body's positions and velocities
    space_scale: float
    substeps: int  # that led here
    proxies: Mapping[Identity, Proxy]  # of the bodies whose motions are those of a proxy's points
    torn: frozenset[Identity]  # the bodies whose motions are those of an opened mesh
    state: CastState | None  # None at the start


class Simulation:
    """All that a nucleus remembers. None of it changes a result: it only saves work and repeated warnings."""

    def __init__(self, nucleus: Node) -> None:
        self.timeline = Timeline(nucleus, self._report_entrances)
        self._nucleus = nucleus
        self.sampler: Sampler | None = None  # as of the last read
        self._reductions = Reductions()
        self._warnings: set[str] = set()

    def mesh(self, context: Context, element: int) -> Mesh | None:
        """A cloth in world space, or None if it is not solved. Its start needs no solver."""
        sampler, steps = self._sampler_for(context), _steps_since_start(context)
        slot = Slot(ACTIVE, element)
        career = sampler.careers.get(slot)
        if career and swarms.is_particles(career.start):
            return swarms.shown_at(self.timeline, sampler, slot, steps)
        if career is None or steps <= career.first_step:
            return career.first_mesh if career else None
        whole = math.floor(steps)
        state = self.timeline.state(sampler, whole)
        if not state.solves(slot):
            return self._leaving_cache(sampler, slot, steps) if steps > whole else None
        points, opening = state.points(slot), state.opening(slot)
        measures = state.measures(slot)
        if steps > whole and (later := self.timeline.state(sampler, whole + 1)).solves(slot):
            # The cloth is never seen halfway across a jump.
            ahead, jump = later.points(slot), later.jumps.get(slot)
            coming = later.measures(slot)
            if later.opening(slot) != opening:  # it has the earlier frame's vertices until the later
                same = counterparts(state.mesh(slot), later.mesh(slot))
                ahead, coming = ahead[same], {name: values[same] for name, values in coming.items()}
            measures = blended(measures, coming, steps - whole)
            path = [points, *later.waypoints.get(slot, ()), jump.reversed().places(ahead) if jump else ahead]
            points = _along(path, steps - whole)
        mesh = career.shown(points, opening, steps if steps == whole or later.solves(slot) else whole)
        return with_measures(mesh, measures, career.setting.proxy, opening)

    def _leaving_cache(self, sampler: Sampler, slot: Slot, steps: float) -> Mesh | None:
        """Between the last frame of a take or a dynamic state, and the first that is solved."""
        roll = sampler.sample(math.ceil(steps)).roll
        member = next((own for own in roll.members if own.identity == slot and own.past), None)
        if member is None:
            return None
        (points, velocities), later = member.first_motion(), self.timeline.state(sampler, math.ceil(steps))
        if later.opening(slot) or slot in later.jumps:
            path = [points, points + velocities * roll.world.duration]
        else:
            path = [points, *later.waypoints.get(slot, ()), later.points(slot)]
        return sampler.careers[slot].shown(_along(path, steps % 1), None, steps)

    def volume(self, context: Context) -> Volume | None:
        """Between two frames, that of the later. Its start needs no solver."""
        sampler, step = self._sampler_for(context), math.ceil(_steps_since_start(context))
        return self.volume_of(self.timeline.state(sampler, step) if step else None, step)

    def volume_of(self, state: CastState | None, step: int) -> Volume | None:
        """What `volume` gives where this is the state at that step, or with None at the start."""
        sampler, smoke = self.sampler, state.smoke if state else None
        assert sampler
        pyro = sampler.sample(step).roll.world.effect(Pyro)
        return (smoke or Smoke(pyro.grid)).volume(pyro, sampler.space_scale) if pyro else None

    def has(self, step: int) -> bool:
        """Whether this state is kept, and is known to hold for the scene as it is. It reads no plug."""
        sampler = self.sampler
        is_current = sampler is not None and sampler.revision == self._nucleus.graph.revision
        return is_current and self.timeline.has(sampler, step)

    def key(self, step: int) -> bytes:
        """Of all the inputs up to this many frames after the start."""
        graph = self._nucleus.graph
        context = Context(self._nucleus["snapshot"], graph.at(graph.time))
        return self.timeline.key(self._sampler_for(context), step)

    def meshes_of(self, state: CastState | None) -> dict[int, Mesh | None]:
        """What `mesh` gives for each element where this is the state, or with None at the start."""
        assert self.sampler
        found: dict[int, Mesh | None] = {}
        for slot, career in self.sampler.careers.items():
            if swarms.is_particles(career.start):
                found[slot.element] = swarms.shown_in(state, slot, self.sampler.space_scale)
            elif slot.array == ACTIVE:
                mesh = self._visible_mesh(state, slot) if state and state.solves(slot) else None
                found[slot.element] = mesh or career.first_mesh
        return found

    def _visible_mesh(self, state: CastState, slot: Slot) -> Mesh | None:
        """Even if the body has a new proxy. None if its vertices are others."""
        assert self.sampler
        career, solved = self.sampler.careers[slot], state.seats[slot].mesh
        points, opening = state.points(slot) / self.sampler.space_scale, state.opening(slot)
        if proxy := self._reductions.proxy_behind(slot, solved):
            if len(proxy.stand_ins) != len(career.start.mesh.points):
                return None
            points = proxy.showing(opening, career.hard_pinned(career.first_step))(points)
            mesh = career.mesh_following(points, proxy, opening)
            return with_measures(mesh, state.measures(slot), proxy, opening)
        if (
            same_polygons(solved, career.start.mesh)
            if opening
            else len(points) == len(career.start.mesh.points)
        ):
            return with_measures(career.mesh_of(points, opening), state.measures(slot), None, opening)
        return None

    def visible_motion(self, state: CastState, slot: Slot) -> tuple[np.ndarray, np.ndarray] | None:
        """Points and velocities for a body to start anew from. None if it has torn, or has other vertices."""
        assert self.sampler
        if state.opening(slot):
            return None
        career, scale = self.sampler.careers[slot], self.sampler.space_scale
        points, velocities = state.points(slot) / scale, state.velocities(slot) / scale
        if proxy := self._reductions.proxy_behind(slot, state.seats[slot].mesh):
            points, velocities = proxy.shown(points), proxy.shown_velocities(points, velocities)
        return (points, velocities) if len(points) == len(career.start.mesh.points) else None

    def proxy_mesh(self, element: int, frame: float, visible: np.ndarray) -> Mesh | None:
        """A body's proxy, if it has one, for display. Where no state is kept, it is fitted to `visible`.

        It reads no plug and simulates nothing.
        """
        sampler, slot = self.sampler, Slot(ACTIVE, element)
        proxy = sampler.careers[slot].setting.proxy if sampler and slot in sampler.careers else None
        if not (sampler and proxy and len(proxy.stand_ins) == len(visible)):
            return None
        step = round(frame - sampler.start_frame)
        state = self.timeline.latest(step)[1] if step > 0 and self.has(step) else None
        if not (state and state.solves(slot)):
            return proxy.mesh.with_points(proxy.driven(visible))
        return Mesh(state.points(slot) / sampler.space_scale, state.mesh(slot).topology)

    def measure(self, context: Context, name: str) -> float:
        """One of the report's figures. Between two frames it is that of the later."""
        sampler = self._sampler_for(context)
        if not (_has_cloth(sampler) or self._nucleus["pyro"].source):
            return 0
        step = math.ceil(_steps_since_start(context))
        state = self.timeline.state(sampler, step)
        if name == "stretch":
            if report := self.timeline.reports.get(step):
                return report.figures.stretch
            return self.timeline.simulator(sampler, state).stretch(state.solved) if state.seats else 0
        return state.solved.crossings if name == "crossings" else state.solved.substeps

    def crossing_places(self, context: Context) -> tuple[Place, ...]:
        """A vertex of each edge that passes through a face. Between two frames, those of the later."""
        sampler, step = self._sampler_for(context), math.ceil(_steps_since_start(context))
        return self._places(sampler, step, self.timeline.state(sampler, step)) if _has_cloth(sampler) else ()

    def events(self, context: Context) -> tuple[Event, ...]:
        """Between two frames, those of the later."""
        sampler, step = self._sampler_for(context), math.ceil(_steps_since_start(context))
        found = self.timeline.state(sampler, step).solved.events if step else ()
        return in_scene(found, self._nucleus, sampler.start_frame + step, sampler.space_scale)

    def snapshot(self, context: Context) -> Snapshot:
        """Between two frames, the later."""
        sampler, step = self._sampler_for(context), math.ceil(_steps_since_start(context))
        state = self.timeline.state(sampler, step) if step else None
        roll = sampler.sample(step).roll
        motions = {
            member.identity: (state.points(member.identity), state.velocities(member.identity))
            if state
            else member.first_motion()
            for member in roll.members
            if member.is_solved
        }
        proxies: dict[Identity, Proxy] = {
            slot: proxy for slot, career in sampler.careers.items() if (proxy := career.setting.proxy)
        }
        torn = frozenset(identity for identity in motions if state and state.opening(identity))
        substeps = state.solved.substeps if state else 0
        return Snapshot(roll, motions, sampler.space_scale, substeps, proxies, torn, state)

    def _places(self, sampler: Sampler, step: int, state: CastState) -> tuple[Place, ...]:
        if not state.solved.crossings:
            return ()
        roll = sampler.sample(step).roll
        if report := self.timeline.reports.get(step):
            return sampler.places(roll, report.crossing_places)
        simulator = self.timeline.simulator(sampler, state)
        return sampler.places(roll, simulator.crossing_places(state.solved, roll.inputs))

    def _sampler_for(self, context: Context) -> Sampler:
        # Every output must read the settings, or a new frame rate would not dirty it.
        frame_rate, start_frame, sampler = context.settings.frame_rate, context["startFrame"], self.sampler
        if sampler is None or (sampler.revision, sampler.start_frame) != (context.revision, start_frame):
            sampler = self.sampler = Sampler(
                self._nucleus, context, start_frame, frame_rate, self._reductions
            )
            starts = {slot: career.start for slot, career in sampler.careers.items()}
            cloths = {slot: body.mesh for slot, body in starts.items() if lifecycle.is_solved(body)}
            self._warn_once(notices.odd_sizes(self._nucleus, cloths, sampler.space_scale))
        return sampler

    def _report_entrances(
        self, sampler: Sampler, step: int, last: CastState | None, state: CastState
    ) -> None:
        """Warn of crossings that come with the bodies that are new in this frame."""
        count, new = (
            state.solved.crossings,
            [Slot(*seat) for seat in state.seats if not last or seat not in last.seats],
        )
        if new and count > (last.solved.crossings if last else 0):
            places, frame = self._places(sampler, step, state), sampler.start_frame + step
            self._warn_once([notices.crossings(self._nucleus, count, places, frame, new if step else ())])

    def _warn_once(self, messages: Iterable[str]) -> None:
        for message in messages:
            if message not in self._warnings:
                self._warnings.add(message)
                warn(message)


def _along(path: list[np.ndarray], share: float) -> np.ndarray:
    leg, share = divmod(share * (len(path) - 1), 1)
    return path[int(leg)] + share * (path[int(leg) + 1] - path[int(leg)])


def _has_cloth(sampler: Sampler) -> bool:
    return any(slot.array == ACTIVE for slot in sampler.careers)


def steps_between(start_frame: float, time: float) -> float:
    """0 before the start."""
    return max(0, round(time - start_frame, DECIMALS_OF_A_FRAME))


def _steps_since_start(context: Context) -> float:
    return steps_between(context["startFrame"], context["currentTime"])
