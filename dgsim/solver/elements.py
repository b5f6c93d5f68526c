"""One cloth's hinges, braces, cords and triangles, and their columns for a material and a rest state."""

from __future__ import annotations

import functools
import math

import numpy as np

from dgsim.geometry.adjacency import edge_keys
from dgsim.geometry.lengths import lengths_of
from dgsim.gpu.cord import HARDEST
from dgsim.gpu.spring import LIMP
from dgsim.solver.braces import Braces
from dgsim.solver.cord_paths import CordPaths
from dgsim.solver.cords import Cords, PathMeans, spans_on, trace_cords
from dgsim.solver.family import Column
from dgsim.solver.gaps import Gaps
from dgsim.solver.inputs import Body, Material, Varying
from dgsim.solver.layout import Part
from dgsim.solver.material_inputs import Bending, Hierarchy, Tearing, Yielding
from dgsim.solver.patching import Patch, Patcher
from dgsim.solver.rest import Change, Resting
from dgsim.solver.sheet import Sheet

_MOST_WRINKLING = 0.04  # the shortening beyond which the mesh itself has to fold
_SOFTEST = 0.01  # compression, as a share of stretch
# Of what they would carry if each were alone: the triangles, and all that is shorter than the longer cords.
_DELIVERED = 0.68, 0.88
_DRAW_PER_STRAIN = 3.0  # a cord also takes up what its two neighbours have just drawn in


def _compliance(stiffness: Column) -> Column:
    return 1 / np.maximum(stiffness, LIMP)


def hardest_pull(body: Body) -> float:
    """Cloth must be able to reach the load at which it tears or yields. If it snags, it gives way first."""
    tearing, yielding = body.effect(Tearing), body.effect(Yielding)
    limits = np.append(tearing.threshold if tearing else 0.0, yielding.strain if yielding else 0.0)
    needed = _DRAW_PER_STRAIN * limits[np.isfinite(limits)].max(initial=0)
    # In steps, or a keyed limit would have all columns written in every frame.
    return HARDEST * 1.5 ** math.ceil(math.log(max(needed / HARDEST, 1), 1.5))


class Elements:
    """Built for the whole cloth and one set of hard pins. The columns are those of `dgsim.gpu.changing`."""

    def __init__(
        self,
        part: Part,
        sheet: Sheet,
        pinned: np.ndarray,
        has_cords: bool = True,
        hierarchy: Hierarchy | None = None,
        has_braces: bool = True,
    ) -> None:
        self.part, self.sheet, self.pinned = part, sheet, pinned
        self._cordless = pinned | (not has_cords)  # the points from which none is traced
        self._spans = spans_on(sheet, hierarchy)
        self.cords = trace_cords(sheet, self._spans, part.shape.points, self._cordless)
        self._along_paths = PathMeans(sheet, self._spans, self._cordless)
        self.braces = Braces(part.shape, sheet, self._cordless | (not has_braces))

    @functools.cached_property
    def paths(self) -> CordPaths:
        return CordPaths(self.sheet, self._spans, self._cordless, self.cords[:-1])

    def patches(self, gaps: Gaps) -> list[Patch]:
        """Of the hinges, the braces, each set of cords and the triangles."""
        return [gaps.tables.hinges, *gaps.patches(self._patcher), gaps.tables.slivers, gaps.tables.triangles]

    @functools.cached_property
    def _patcher(self) -> Patcher:
        assert self.part.splitting
        return self.part.splitting.corners.path_patcher([self.braces.cornered(), *self.paths.cornered()])

    def mean(self, varying: Varying, ids: np.ndarray) -> Column:
        return self.part.shape.values(varying)[ids].mean(1) if isinstance(varying, np.ndarray) else varying

    def hinge_columns(self, body: Body, change: Change) -> list[Column]:
        sheet, material, bending = self.sheet, body.fabric, body.effect(Bending) or Bending()
        mean = functools.partial(self.mean, ids=sheet.hinges)
        angles = change[1].angles if change else sheet.hinge_angles
        weights = sheet.hinge_weights
        if not bending.within_faces:
            sides = self.part.shape.of_input[body.topology.sides]
            weights = weights * np.isin(edge_keys(sheet.hinges[:, :2]), edge_keys(sides))
        return [
            np.cos(angles),
            np.sin(angles),
            _compliance(mean(material.bend) * weights),
            mean(material.bend_damping),
            sheet.hinge_limits,
            np.isinf(sheet.hinge_limits) * float(bending.tracking != "never"),
            0.0,
            change[0].angles - angles if change else 0.0,
            mean(bending.dropoff),
        ]

    def triangle_columns(self, body: Body, change: Change) -> list[Column]:
        sheet, material = self.sheet, body.fabric
        mean = functools.partial(self.mean, ids=sheet.triangles)
        (x1, y1), (x2, y2) = (change[1].layouts if change else sheet.layouts).transpose(1, 2, 0)
        doubled = x1 * y2 - x2 * y1
        areas = np.abs(doubled) / 2
        compression = self._buckling(material) if material.compression is None else mean(material.compression)
        moduli = mean(material.stretch_warp), mean(material.stretch_weft), mean(material.shear), compression
        return [
            *(np.array([y2, -y1, -x2, x1]) / doubled),
            *(_compliance(modulus * areas) for modulus in moduli),
            mean(material.stretch_damping),
            mean(material.stretch_limit),
            -_MOST_WRINKLING if material.compression is None else -1.0,
            *(change[0].strains_from(change[1]) if change else [0.0] * 3),
            *[0.0] * 3,
        ]

    def shear_compliances(self, moduli: np.ndarray, change: Change) -> Column:
        """Of the triangles, from what the braces leave at the points."""
        areas = self.sheet.areas * (change[1].growth[0] * change[1].growth[2] if change else 1)
        a, b, c = moduli.take(self.sheet.triangles).T
        return _compliance((a + b + c) * areas / 3)

    def _buckling(self, material: Material) -> Column:
        """Real cloth shortens by wrinkles finer than its mesh. With its full modulus, a mesh would lock."""
        values = self.part.shape.values
        stretch = np.minimum(values(material.stretch_warp), values(material.stretch_weft))
        modulus = np.clip(100 * values(material.bend) / self.sheet.spacing**2, _SOFTEST * stretch, stretch)
        return modulus[self.sheet.triangles].mean(1)

    def cord_columns(self, body: Body, change: Change) -> list[list[Column]]:
        """For each set of cords."""
        material, sheet = body.fabric, self.sheet
        moduli = material.stretch_warp, material.stretch_weft
        is_uniform = not any(isinstance(modulus, np.ndarray) for modulus in moduli)
        if not is_uniform:  # a cord gives where the cloth under it does
            compliances = [
                np.broadcast_to(_compliance(self.mean(own, sheet.triangles)), len(sheet.triangles))
                for own in moduli
            ]
            along_paths = 1 / self._along_paths(np.stack(compliances, axis=1))

        hardest = hardest_pull(body)

        def columns(cords: Cords) -> list[Column]:
            mean, is_sliver = functools.partial(self.mean, ids=cords.ends), cords is self.cords[-1]
            modulus = (
                np.where(cords.is_weft, mean(moduli[1]), mean(moduli[0]))
                if is_uniform or is_sliver
                else along_paths[cords.paths]
            )
            delivered = _DELIVERED[cords is not self.cords[-2]]
            earlier, lengths = (self._lengths(cords, rest) for rest in change or (None, None))
            return [
                lengths,
                modulus * cords.weights,
                mean(material.stretch_damping),
                lengths * (1 + mean(material.stretch_limit)),
                mean(material.density) * cords.shorter_spans * cords.weights * delivered,
                earlier / np.maximum(lengths, 1e-30) - 1,
                hardest,
                0.0,
            ]

        return list(map(columns, self.cords))

    def _lengths(self, cords: Cords, rest: Resting | None) -> np.ndarray:
        if rest is None:
            return cords.lengths
        if cords is self.cords[-1]:
            return rest.slivers
        if rest.blend:
            first, last = (self._lengths(cords, end) for end in rest.blend[:2])
            return first + rest.blend[2] * (last - first)
        lengths = cords.lengths * self._along_paths(rest.yarns)[cords.paths]
        # A cord's ends lie a little off its path, which matters where growth is very uneven.
        return lengths if rest.points is None else np.maximum(lengths, lengths_of(rest.points, cords.ends))
