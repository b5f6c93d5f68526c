"""How thick curves are. `Topology` says what the attributes "width" and "radius" mean."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.mesh import Mesh, Topology

__all__ = [
    "RADIUS",
    "WIDTH",
    "drawn_radii",
    "mean_scale",
    "radius_factors",
    "scaled_widths",
    "widths_of",
    "with_widths",
]

WIDTH, RADIUS = "width", "radius"
_DRAWN_RADIUS_PER_SIZE = 0.002


def _scalars(topology: Topology, name: str) -> np.ndarray | None:
    values = topology.attributes.get(name)
    is_round = len(topology.curve_counts) or topology.ids is not None
    if values is None or not is_round or values.size != len(values):
        return None
    return values.reshape(-1)


def widths_of(topology: Topology) -> np.ndarray | None:
    """[points] diameters, or None for polygons and for curves that have none."""
    return _scalars(topology, WIDTH)


def with_widths(topology: Topology, widths: np.ndarray) -> Topology:
    return attrs.evolve(topology, attributes={**topology.attributes, WIDTH: widths})


def mean_scale(matrix: np.ndarray) -> float:
    """What a transform does to a width: a strand stays round under an uneven scale."""
    return float(abs(np.linalg.det(matrix[:3, :3])) ** (1 / 3))


def scaled_widths(topology: Topology, factor: float) -> Topology:
    """The same object if nothing changes. A rotation's scale is 1 only up to rounding."""
    widths = widths_of(topology)
    return topology if widths is None or abs(factor - 1) < 1e-6 else with_widths(topology, widths * factor)


def radius_factors(topology: Topology) -> np.ndarray:
    """[points] what multiplies the strands' own radius. With widths, the widest point has 1."""
    widths, factors = widths_of(topology), _scalars(topology, RADIUS)
    if widths is not None and widths.max() > 0:
        return widths.astype(np.float64) / widths.max()
    return np.ones(topology.curve_counts.sum()) if factors is None else factors.astype(np.float64)


def drawn_radii(curves: Mesh) -> np.ndarray:
    """[points] for a picture. Curves with no widths are drawn thin for their size."""
    widths = widths_of(curves.topology)
    if widths is not None:
        return np.maximum(widths, 0) / 2
    size = float(np.linalg.norm(np.ptp(curves.points, axis=0)))
    return (_DRAWN_RADIUS_PER_SIZE * size * radius_factors(curves.topology).clip(0)).astype(np.float32)
