"""Maya's polygon primitives, with its parameters, vertex order and UV layouts. Faces point outwards.

`axis` is where the primitive's +Y goes. `create_uvs` is Maya's enum, in which 0 means no UVs.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dgsim.geometry.mesh import Mesh, Topology

__all__ = ["cone", "cube", "cylinder", "plane", "sphere", "torus"]

_UP = (0.0, 1.0, 0.0)
# Faces with one number of corners: their points, and their UVs, both [faces, corners].
_Patch = tuple[np.ndarray, np.ndarray]


def plane(
    width: float = 1.0,
    height: float = 1.0,
    subdivisions_width: int = 10,
    subdivisions_height: int = 10,
    *,
    axis: Sequence[float] = _UP,
    create_uvs: int = 1,
) -> Mesh:
    """A sheet in XZ. Its UVs fill the unit square, or keep its proportions when `create_uvs` is 2."""
    u, v = np.meshgrid(_steps(subdivisions_width), _steps(subdivisions_height))
    points = _rows((u - 0.5) * width, 0.0, (0.5 - v) * height)
    scale = np.array([width, height]) / max(width, height) if create_uvs == 2 else 1.0
    faces = _quads(_numbered(*u.shape))
    return _mesh(points, _rows(u, v) * scale, [(faces, faces)], axis, create_uvs)


def cube(
    width: float = 1.0,
    height: float = 1.0,
    depth: float = 1.0,
    subdivisions_width: int = 1,
    subdivisions_height: int = 1,
    subdivisions_depth: int = 1,
    *,
    axis: Sequence[float] = _UP,
    create_uvs: int = 3,
) -> Mesh:
    """A box: a band round its front, top, back and bottom, then the +X and -X sides. UVs form a T."""
    across, tall, deep = subdivisions_width, subdivisions_height, subdivisions_depth
    turns = np.cumsum([0, tall, deep, tall, deep])
    row, u = np.arange(turns[-1] + 1)[:, None], _steps(across)
    y, z = np.interp(row[:-1], turns, [0, 1, 1, 0, 0]), np.interp(row[:-1], turns, [1, 1, 0, 0, 1])
    inner_y, inner_z = _steps(tall)[1:-1, None], _steps(deep)[1:-1]
    points = [_rows(u, y, z), _rows(1.0, inner_y, inner_z), _rows(0.0, inner_y, inner_z)]
    band_uvs = _numbered(len(row), len(u))
    band = band_uvs % len(points[0])

    def side(column: int, first_point: int, first_uv: int) -> _Patch:
        """Grids of points and of UVs, from the bottom up and from back to front."""
        rim, grid = band[:, column], np.empty((tall + 1, deep + 1), int)
        grid[:, -1], grid[-1, ::-1] = rim[: turns[1] + 1], rim[turns[1] : turns[2] + 1]
        grid[::-1, 0], grid[0] = rim[turns[2] : turns[3] + 1], rim[turns[3] :]
        grid[1:-1, 1:-1] = first_point + _numbered(tall - 1, deep - 1)
        uv_grid = np.column_stack([first_uv + _numbered(tall + 1, deep), band_uvs[: tall + 1, column]])
        return _quads(grid), _quads(uv_grid)

    side_u, side_v = _steps(deep)[:-1] / 4, _steps(tall)[:, None] / 4
    uvs = [
        _rows(0.375 + u / 4, np.interp(row, turns, _steps(4))),
        _rows(0.875 - side_u, side_v),
        _rows(0.125 + side_u, side_v),
    ]
    right = side(-1, len(points[0]), len(uvs[0]))
    left = side(0, len(points[0]) + len(points[1]), len(uvs[0]) + len(uvs[1]))
    mirrored = [1, 0, 3, 2]
    patches = [(_quads(band), _quads(band_uvs)), (right[0][:, mirrored], right[1][:, mirrored]), left]
    corners = (np.vstack(points) - 0.5) * [width, height, depth]
    return _mesh(corners, np.vstack(uvs), patches, axis, create_uvs)


def sphere(
    radius: float = 1.0,
    subdivisions_axis: int = 20,
    subdivisions_height: int = 20,
    *,
    axis: Sequence[float] = _UP,
    create_uvs: int = 2,
) -> Mesh:
    """Rings from the bottom up, then the two poles. A pole has one UV when `create_uvs` is 1."""
    around, v = subdivisions_axis, _steps(subdivisions_height)[1:-1]
    points, rings = _rings(radius * np.sin(np.pi * v), -radius * np.cos(np.pi * v), around)
    ring_uvs = _numbered(len(v), around + 1)
    pole_u = np.array([0.5]) if create_uvs == 1 else _steps(around)[:-1] + 0.5 / around
    uvs = np.vstack([_rows(_steps(around), v[:, None]), _rows(pole_u, 0.0), _rows(pole_u, 1.0)])
    bottom_uvs, top_uvs = ring_uvs.size + _numbered(2, len(pole_u))
    patches = [
        (_quads(rings), _quads(ring_uvs)),
        (_fan(rings[0], len(points), down=True), _fan(ring_uvs[0], bottom_uvs, down=True)),
        (_fan(rings[-1], len(points) + 1), _fan(ring_uvs[-1], top_uvs)),
    ]
    return _mesh(np.vstack([points, [[0, -radius, 0], [0, radius, 0]]]), uvs, patches, axis, create_uvs)


def cylinder(
    radius: float = 1.0,
    height: float = 2.0,
    subdivisions_axis: int = 20,
    subdivisions_height: int = 1,
    subdivisions_caps: int = 0,
    *,
    round_cap: bool = False,
    axis: Sequence[float] = _UP,
    create_uvs: int = 2,
) -> Mesh:
    """Rings from the bottom up, then the caps' centres. With no cap rings, a cap is one flat polygon."""
    around, v = subdivisions_axis, _steps(subdivisions_height)
    outwards = _steps(max(subdivisions_caps, 1))[1:]
    dome = radius if round_cap and subdivisions_caps else 0.0
    cap_radii = radius * (np.sin(outwards[:-1] * np.pi / 2) if dome else outwards[:-1])
    cap_heights = height / 2 + dome * np.cos(outwards[:-1] * np.pi / 2)
    points, rings = _rings(
        np.concatenate([cap_radii, np.full(len(v), radius), cap_radii[::-1]]),
        np.concatenate([-cap_heights, (v - 0.5) * height, cap_heights[::-1]]),
        around,
    )
    disc, disc_uvs = _rings(outwards * 0.15625, np.zeros_like(outwards), around)
    uvs = [
        disc[:, ::2] + [0.5, 0.15625],
        _rows(0.375 + _steps(around) / 4, 0.3125 + 0.375 * v[:, None]),
        disc[:, ::2] * [1, -1] + [0.5, 0.84375],
    ]
    wall_uvs = len(disc) + _numbered(len(v), around + 1)
    top_uvs = len(disc) + wall_uvs.size + disc_uvs[::-1]
    patches = [(_quads(rings), np.vstack([_quads(disc_uvs), _quads(wall_uvs), _quads(top_uvs)]))]
    if subdivisions_caps:
        centre, centre_uv = len(points), 2 * len(disc) + wall_uvs.size
        patches.append((_fan(rings[0], centre, down=True), _fan(disc_uvs[0], centre_uv, down=True)))
        patches.append((_fan(rings[-1], centre + 1), _fan(top_uvs[-1], centre_uv + 1)))
        points = np.vstack([points, _rows(0.0, np.array([-1, 1]) * (height / 2 + dome), 0.0)])
        uvs.append(np.array([[0.5, 0.15625], [0.5, 0.84375]]))
    else:
        patches += [(rings[:1, :0:-1], disc_uvs[:1, :0:-1]), (rings[-1:, :-1], top_uvs[-1:, :-1])]
    return _mesh(points, np.vstack(uvs), patches, axis, create_uvs)


def cone(
    radius: float = 1.0,
    height: float = 2.0,
    subdivisions_axis: int = 20,
    subdivisions_height: int = 1,
    subdivisions_cap: int = 0,
    *,
    axis: Sequence[float] = _UP,
    create_uvs: int = 2,
) -> Mesh:
    """Rings from the base's middle to below the tip, then the base's centre if it has rings, and the tip."""
    around, v = subdivisions_axis, _steps(subdivisions_height)[:-1]
    outwards = _steps(max(subdivisions_cap, 1))[1:]
    points, rings = _rings(
        radius * np.concatenate([outwards[:-1], 1 - v]),
        height * (np.concatenate([np.zeros(len(outwards) - 1), v]) - 0.5),
        around,
    )
    disc, disc_uvs = _rings(outwards / 4, np.zeros_like(outwards), around)
    wall = _rows(0.5 + (_steps(around) - 0.5) / 2 * (1 - v[:, None]), 0.5 + v[:, None] / 2)
    wall_uvs = len(disc) + _numbered(len(v), around + 1)
    ends = [[0, -height / 2, 0], [0, height / 2, 0]][not subdivisions_cap :]
    tip, tip_uv = len(points) + len(ends) - 1, len(disc) + len(wall)
    patches = [(_quads(rings), np.vstack([_quads(disc_uvs), _quads(wall_uvs)]))]
    if subdivisions_cap:
        patches.append((_fan(rings[0], tip - 1, down=True), _fan(disc_uvs[0], tip_uv + 1, down=True)))
    else:
        patches.append((rings[:1, :0:-1], disc_uvs[:1, :0:-1]))
    patches.append((_fan(rings[-1], tip), _fan(wall_uvs[-1], tip_uv)))
    uvs = np.vstack([disc[:, ::2] + [0.5, 0.25], wall, [[0.5, 1], [0.5, 0.25]][: len(ends)]])
    return _mesh(np.vstack([points, ends]), uvs, patches, axis, create_uvs)


def torus(
    radius: float = 1.0,
    section_radius: float = 0.5,
    twist: float = 0.0,
    subdivisions_axis: int = 20,
    subdivisions_height: int = 20,
    *,
    axis: Sequence[float] = _UP,
    create_uvs: int = 1,
) -> Mesh:
    """Rings from the innermost, upwards round the tube. `twist` [degrees] turns them about the tube."""
    angles = 2 * np.pi * _steps(subdivisions_height)[:-1] + np.radians(twist)
    radii, heights = radius - section_radius * np.cos(angles), section_radius * np.sin(angles)
    points, rings = _rings(radii, heights, subdivisions_axis)
    u, v = np.meshgrid(_steps(subdivisions_axis), 1 - _steps(subdivisions_height))
    mirrored = [1, 0, 3, 2]
    faces, uv_faces = _quads(np.vstack([rings, rings[:1]])), _quads(_numbered(*u.shape))
    return _mesh(points, _rows(u, v), [(faces[:, mirrored], uv_faces[:, mirrored])], axis, create_uvs)


def _steps(count: int) -> np.ndarray:
    return np.linspace(0.0, 1.0, count + 1)


def _numbered(rows: int, columns: int) -> np.ndarray:
    return np.arange(rows * columns).reshape(rows, columns)


def _rows(*columns: np.ndarray | float) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*columns), -1).reshape(-1, len(columns))


def _quads(grid: np.ndarray) -> np.ndarray:
    return _rows(grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1])


def _fan(ring: np.ndarray, centre: np.ndarray | int, *, down: bool = False) -> np.ndarray:
    return _rows(ring[1:], ring[:-1], centre) if down else _rows(ring[:-1], ring[1:], centre)


def _rings(radii: np.ndarray, heights: np.ndarray, around: int) -> tuple[np.ndarray, np.ndarray]:
    """Points on circles about Y, and their grid, whose last column repeats the first."""
    angles = 2 * np.pi * _steps(around)[1:]
    points = _rows(np.outer(radii, np.cos(angles)), heights[:, None], -np.outer(radii, np.sin(angles)))
    return points, _numbered(len(radii), around)[:, np.arange(around + 1) % around]


def _mesh(
    points: np.ndarray, uvs: np.ndarray, patches: list[_Patch], axis: Sequence[float], create_uvs: int
) -> Mesh:
    counts = np.concatenate([np.full(len(faces), faces.shape[1]) for faces, _ in patches])
    indices, uv_indices = (np.concatenate(part, axis=None) for part in zip(*patches, strict=True))
    topology = Topology(counts, indices, uvs, uv_indices) if create_uvs else Topology(counts, indices)
    return Mesh(points @ _turn_up_to(axis).T, topology)


def _turn_up_to(axis: Sequence[float]) -> np.ndarray:
    """The smallest rotation that takes +Y to `axis`. A zero axis turns nothing."""
    length = np.linalg.norm(axis)
    x, y, z = np.divide(axis, length) if length else _UP
    if y < -1 + 1e-9:
        return np.diag([1.0, -1.0, -1.0])
    skew = np.array([[0, x, 0], [-x, 0, -z], [0, z, 0]])
    return np.eye(3) + skew + skew @ skew / (1 + y)
