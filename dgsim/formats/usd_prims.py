"""The prims of a stage that have points, once for each place where they are shown."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.limits import check_limit

_COPY_ATTRIBUTES = ("positions", "orientations", "orientationsf", "scales")


def values_of(prim: Any, attribute: str, time: Any) -> np.ndarray:
    values = prim.GetAttribute(attribute).Get(time)
    return np.empty(0, np.int32) if values is None else np.array(values, ndmin=1)


def name_of(prim: Any) -> str:
    return prim.GetDisplayName() or prim.GetName()


def keys_of(attribute: Any) -> list[float]:
    """The time codes of its samples, or of its spline's knots."""
    if not attribute:
        return []
    has_spline = hasattr(attribute, "HasSpline") and attribute.HasSpline()
    return attribute.GetTimeSamples() or (list(attribute.GetSpline().GetKnots().keys()) if has_spline else [])


@attrs.frozen(eq=False)
class Space:
    """The world, or one copy of a point instancer's prototype."""

    prototype: Any = None
    to_world: Callable[[float], np.ndarray] = lambda _: np.eye(4)  # which includes the prototype's transform
    keys: tuple[float, ...] = ()

    def matrix(self, prim: Any, time: float) -> np.ndarray:
        from pxr import UsdGeom

        transforms = UsdGeom.XformCache(time)
        if self.prototype is None:
            return np.array(transforms.GetLocalToWorldTransform(prim))
        return np.array(transforms.ComputeRelativeTransform(prim, self.prototype)[0]) @ self.to_world(time)

    def keys_of(self, prim: Any) -> list[float]:
        """The time codes at which `matrix` has samples."""
        from pxr import UsdGeom

        keys = list(self.keys)
        while not prim.IsPseudoRoot():
            for operation in (
                UsdGeom.Xformable(prim).GetOrderedXformOps() if prim.IsA(UsdGeom.Xformable) else ()
            ):
                keys += keys_of(operation.GetAttr())
            if prim == self.prototype:
                break
            prim = prim.GetParent()
        return keys


@attrs.frozen(eq=False)
class Shown:
    stage: Any  # a prim does not keep it open
    prim: Any
    names: tuple[str, ...]  # its parents', and then its own
    space: Space = Space()

    def matrix(self, time: float) -> np.ndarray:
        return self.space.matrix(self.prim, time)


def shown_prims(stage: Any, path: Path) -> Iterator[Shown]:
    """In the stage's order. `/Root` is no group: a writer adds it so that there is one default prim."""
    from pxr import Usd, UsdGeom

    anywhere = Usd.TraverseInstanceProxies(Usd.PrimDefaultPredicate)
    in_prototypes = Usd.TraverseInstanceProxies(Usd.PrimIsActive & Usd.PrimHasDefiningSpecifier)
    waiting = [Shown(stage, stage.GetPseudoRoot(), ())]
    for seen in itertools.count():
        if not waiting:
            return
        shown = waiting.pop()
        prim, names = shown.prim, shown.names
        check_limit(seen + len(waiting), "prims", path)
        check_limit(len(names), "levels of nesting", path)
        if prim.IsA(UsdGeom.PointInstancer):
            waiting += _copies(shown, f"{path}, {prim.GetPath()}")[::-1]
            continue
        if prim.IsA(UsdGeom.PointBased):
            yield shown
        if str(prim.GetPath()) == "/Root" and prim == stage.GetDefaultPrim():
            names = names[:-1]
        children = prim.GetFilteredChildren(anywhere if shown.space.prototype is None else in_prototypes)
        waiting += [
            Shown(stage, child, (*names, name_of(child)), shown.space) for child in reversed(children)
        ]


def _copies(shown: Shown, source: str) -> list[Shown]:
    """Those that are not masked at the first sample."""
    from pxr import Usd, UsdGeom

    prim, first = shown.prim, Usd.TimeCode.EarliestTime()
    instancer, kinds = UsdGeom.PointInstancer(prim), values_of(prim, "protoIndices", first)
    check_limit(len(kinds), "objects", source)
    prototypes = list(map(prim.GetStage().GetPrimAtPath, instancer.GetPrototypesRel().GetForwardedTargets()))
    if not all(prototypes) or ((kinds < 0) | (kinds >= len(prototypes))).any():
        raise DgsimError(f"{source}: a prototype of its copies is missing; export it again.")
    keys = [key for name in _COPY_ATTRIBUTES for key in keys_of(prim.GetAttribute(name))]
    keys += [key for prototype in prototypes for key in Space(prototype).keys_of(prototype)]
    all_keys = tuple({*keys, *shown.space.keys_of(prim)})

    @functools.cache  # each copy is read through all its frames in turn
    def matrices(time: float) -> np.ndarray:
        check_limit(len(kinds) * matrices.cache_info().currsize, "joint poses", source)
        given = instancer.ComputeInstanceTransformsAtTime(
            time, time, instancer.IncludeProtoXform, instancer.IgnoreMask
        )
        if len(given) != len(kinds) or not np.array_equal(values_of(prim, "protoIndices", time), kinds):
            raise DgsimError(
                f"{source}: its copies change at time {time:g}, or lack positions; export a range in which "
                "they stay the same."
            )
        return np.array(given) @ shown.matrix(time)

    def copy(number: int) -> Shown:
        prototype = prototypes[kinds[number]]
        space = Space(prototype, lambda time: matrices(time)[number], all_keys)
        return Shown(shown.stage, prototype, (*shown.names, f"{name_of(prototype)}_{number}"), space)

    mask = instancer.ComputeMaskAtTime(first)
    return [copy(number) for number in range(len(kinds)) if number >= len(mask) or mask[number]]
