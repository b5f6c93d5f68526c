"""Gas trapped in cloth. Each shell of a mesh holds its own."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
import warp as wp

from dgsim.base.errors import DgsimError
from dgsim.geometry.adjacency import sides_of
from dgsim.geometry.shells import Patches, islands, turned
from dgsim.gpu import gas
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tally import new_tally
from dgsim.solver.air_inputs import Gas, steady_wind
from dgsim.solver.areas import Areas, faces_of, point_rows
from dgsim.solver.cloth_features import Cloth, ClothFeature
from dgsim.solver.features import Frame
from dgsim.solver.inputs import Inputs
from dgsim.solver.pressure import SHORTEST_STEP, Skin
from dgsim.solver.state import Memory, State

GAS = "gas"  # in a state's memory: for each shell, the gas's free volume, the shell's volume and the pressure
_CRUSHED = 0.01  # of a shell's size; a smaller volume asks for no more substeps


class _Shells:
    """Those of one cloth. Flat patches, such as a fin or a label, hold no gas."""

    def __init__(self, cloth: Cloth, first: int) -> None:
        points, faces = cloth.part.shape.points, faces_of(cloth.part, cloth.body.topology)
        patches = Patches(points, faces)
        self.faces = turned(faces, (patches.volumes < 0)[patches.of_face])[~patches.are_flat[patches.of_face]]
        if not len(self.faces):
            raise DgsimError(
                f"{cloth.body.name}.pressureMethod is Volume Tracking Model, but the mesh is flat and "
                "encloses no volume. Model it with some depth, or use Manual Pressure Setting."
            )
        joined = islands(len(points), sides_of(self.faces))[self.faces[:, 0]]
        self.of_face = np.unique(joined, return_inverse=True)[1]
        self.rest = Patches(points, self.faces, self.of_face)
        self.sizes = self.rest.areas**1.5 / (6 * math.sqrt(math.pi))  # the volumes of balls with these areas
        self.rows = slice(first, first + len(self.sizes))
        self.skin = Skin(cloth, self.faces, self.rest.areas.max())

    def filling(self, cloth: Cloth, state: State) -> np.ndarray:
        """[shells, 3] as in `GAS`."""
        if (kept := state.memory.get((cloth.index, GAS))) is not None:
            return kept
        volumes = Patches(state.positions[cloth.part.rows], self.faces, self.of_face).volumes
        pressure = max(cloth.effect.start_pressure, -cloth.effect.modulus)
        free = np.maximum(volumes, 0) * (1 + pressure / cloth.effect.modulus)
        return np.column_stack([free, volumes, np.full(len(free), pressure)])


class TrappedGas(ClothFeature):
    kind = Gas

    def prepare(self, inputs: Inputs, state: State) -> object:
        if cloths := super().prepare(inputs, state):
            self._fillings = [shells.filling(cloth, state) for cloth, shells in self._each()]
        return cloths

    def build(self) -> None:
        bench, count = self.bench, 0
        self._shells: list[_Shells] = []
        shell_of = np.full(bench.layout.cloth_count, -1)
        sides, side_shells, side_holes, holes = [], [], [], 0
        for cloth in self.cloths:
            self._shells.append(shells := _Shells(cloth, count))
            shell_of[shells.faces + cloth.part.first] = count + shells.of_face[:, None]
            sides.append(shells.rest.rim + cloth.part.first)
            side_shells.append(count + shells.rest.group_of_hole[shells.rest.holes])
            side_holes.append(holes + shells.rest.holes)
            count, holes = shells.rows.stop, holes + len(shells.rest.group_of_hole)
        side_shell, side_hole = np.concatenate(side_shells), np.concatenate(side_holes)
        order = np.lexsort((side_hole, side_shell))
        first_sides = np.flatnonzero(np.diff(side_hole[order], prepend=-1))
        hole_shells = side_shell[order[first_sides]]
        numbers, first_points = np.unique(shell_of, return_index=True)
        lists = {
            "shell_of": shell_of,
            "origins": first_points[numbers >= 0],
            "first_holes": np.searchsorted(hole_shells, np.arange(count + 1)),
            "hole_shells": hole_shells,
            "first_sides": np.append(first_sides, len(order)),
            "sides": np.concatenate(sides)[order],
        }
        self._count, self._holes = count, holes
        self._areas = Areas(bench, [cloth.part for cloth in self.cloths], [s.faces for s in self._shells])
        self._rows = Buffer.zeros((count, gas.SHELL_ROWS, 4), np.float32, bench.device, wp.vec4)
        self._scales = Buffer.zeros((bench.layout.cloth_count,), np.float32, bench.device)
        self._arguments = bundle(
            gas.Gases,
            **{name: getattr(bench.points, name) for name in ("x", "s", "rate")},
            # One more item, since a buffer cannot be empty.
            **{
                name: Buffer.of(np.append(ids, 0).astype(np.int32), bench.device)
                for name, ids in lists.items()
            },
            areas=self._areas.rows,
            caps=point_rows(bench),
            scales=self._scales,
            shells=self._rows,
            sums=new_tally(count, bench.workers, bench.device),
            holes=Buffer.zeros((holes + 1, 4), np.float32, bench.device, wp.vec4),
        )

    def longest_substep(self) -> float:
        steps = []
        for (cloth, shells), filling in zip(self._each(), self._fillings, strict=True):
            free, volumes, pressures = filling.T
            steps.append(shells.skin.longest_substep(cloth, float(np.abs(pressures).max())))
            volumes = np.maximum(volumes, _CRUSHED * shells.sizes)
            # A stretched shell has more area to push on, and no more mass.
            areas = shells.rest.areas * np.maximum(volumes / shells.sizes, 1) ** (4 / 3)
            stiffness = cloth.effect.modulus * np.maximum(free, volumes) / volumes**2
            steps.append(0.8 / math.sqrt((stiffness * areas).max() / cloth.density))
        return max(min(steps), SHORTEST_STEP)

    def tensions(self, state: State) -> Mapping[int, float]:
        return {
            cloth.index: shells.skin.tension(cloth, np.abs(state.memory[cloth.index, GAS][:, 2]).max(), state)
            for cloth, shells in self._each()
        }

    def load(self, frame: Frame) -> None:
        if self.changed([cloth.effect.scale for cloth in self.cloths]):
            self._scales.write(self.values(lambda effect: effect.scale))
        world, table = frame.after.world, np.zeros((self._count, gas.SHELL_ROWS, 4))
        for (cloth, shells), filling in zip(self._each(), self._fillings, strict=True):
            rows, effect, ones = table[shells.rows], cloth.effect, np.ones(len(filling))
            rows[:, gas.FILLING] = np.column_stack(
                [filling[:, 0], effect.modulus * ones, effect.damping * ones, effect.pump * shells.sizes]
            )
            rows[:, gas.WALL, :3] = np.column_stack(
                [effect.porosity * shells.rest.areas, effect.is_sealed * ones, 1 / shells.sizes]
            )
            rows[:, gas.OUTSIDE] = *steady_wind(cloth.body, world), world.air_density
        self._rows.write(table)

    def record_forces(self, do: Recorder) -> None:
        self._areas.record(do)
        do.each(gas.CAP_HOLES, self._arguments, self._holes)
        do.each(gas.MEASURE_GAS, self._arguments, *self._areas.span)
        do.each(gas.SETTLE_GAS, self._arguments, self._count)
        do.each(gas.PRESS_GAS, self._arguments, *self._areas.span)

    def remember(self, frame: Frame) -> Memory:
        now, memory = self._rows.read()[:, gas.NOW, :3].astype(float), {}
        for (cloth, shells), filling in zip(self._each(), self._fillings, strict=True):
            memory[cloth.index, GAS] = kept = now[shells.rows]
            kept[:, 0] = np.maximum(kept[:, 0] + filling[:, 0], 0)
        return memory

    def _each(self) -> list[tuple[Cloth, _Shells]]:
        return list(zip(self.cloths, self._shells, strict=True))
