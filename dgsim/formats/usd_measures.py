"""A simulation's strain, stress and damage as primvars with a sample at every frame."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from dgsim.geometry.mesh import Mesh


def without_measured(mesh: Mesh) -> Mesh:
    """A measure replaces what the input had of that name, as from an earlier export."""
    topology = mesh.topology
    attributes, color_sets = (
        {name: values for name, values in named.items() if name not in mesh.measures}
        for named in (topology.attributes, topology.color_sets)
    )
    if (len(attributes), len(color_sets)) == (len(topology.attributes), len(topology.color_sets)):
        return mesh
    return attrs.evolve(mesh, topology=attrs.evolve(topology, attributes=attributes, color_sets=color_sets))


def write_measures(
    prim: Any, measures: Mapping[str, np.ndarray], order: np.ndarray | slice, frame: float
) -> None:
    from pxr import Sdf, UsdGeom, Vt

    for name, values in measures.items():
        primvar = UsdGeom.PrimvarsAPI(prim).CreatePrimvar(name, Sdf.ValueTypeNames.FloatArray, "vertex")
        sample = Vt.FloatArray.FromNumpy(values[order])
        if not primvar.HasAuthoredValue():
            primvar.Set(sample)  # for readers that ask for no particular time
        primvar.Set(sample, frame)
