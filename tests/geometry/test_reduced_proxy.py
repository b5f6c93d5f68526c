import attrs
import numpy as np
import pytest

from dgsim.geometry.adjacency import edge_keys, edges_of, sides_of
from dgsim.geometry.custom_proxy import CustomProxy
from dgsim.geometry.grain import uv_warps
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.reduced_proxy import reduced_proxy
from dgsim.geometry.surface import polygon_areas
from dgsim.geometry.triangulate import triangulate


def sheet(shape=lambda u, v: (u, 0 * u, v), columns=24, rows=24, has_uvs=False):
    u, v = (part.ravel() for part in np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)))
    first = np.arange(len(u)).reshape(rows + 1, -1)[:-1, :-1].ravel()
    quads = np.stack([first, first + 1, first + columns + 2, first + columns + 1], axis=1).ravel()
    uvs = (np.stack([u, v], axis=1), quads) if has_uvs else ()
    return Mesh(np.stack(shape(u, v), axis=1), Topology(np.full(len(first), 4), quads, *uvs))


def joined(*meshes):
    shifts = np.cumsum([0, *(len(mesh.points) for mesh in meshes)])
    counts = np.concatenate([mesh.topology.counts for mesh in meshes])
    indices = np.concatenate(
        [mesh.topology.indices + shift for mesh, shift in zip(meshes, shifts, strict=False)]
    )
    return Mesh(np.concatenate([mesh.points for mesh in meshes]), Topology(counts, indices))


def tube(radius, columns=24, rows=24, height=1.0):
    return sheet(lambda u, v: (radius * np.cos(4 * u), height * v, radius * np.sin(4 * u)), columns, rows)


def triangles_of(mesh):
    return mesh.topology.indices[triangulate(mesh)[0]]


def edges_through(mesh, other):
    """Every edge against every triangle, by Cramer's rule."""
    edges, triangles = edges_of(sides_of(triangles_of(mesh))), triangles_of(other)
    ends, corners = mesh.points[edges].astype(float), other.points[triangles].astype(float)
    is_near = ((ends.min(1)[:, None] <= corners.max(1)) & (corners.min(1) <= ends.max(1)[:, None])).all(2)
    edge, face = np.nonzero(is_near)
    if mesh is other:
        is_apart = ~(edges[edge, :, None] == triangles[face, None]).any((1, 2))
        edge, face = edge[is_apart], face[is_apart]
    (p, q), (a, b, c) = ends[edge].swapaxes(0, 1), corners[face].swapaxes(0, 1)
    axes = np.stack([b - a, c - a, p - q], axis=2)
    is_sound = np.abs(np.linalg.det(axes)) > 1e-14
    u, v, t = np.linalg.solve(axes[is_sound], (p - a)[is_sound, :, None])[..., 0].T
    return int(((u > 0) & (v > 0) & (u + v < 1) & (t > 0) & (t < 1)).sum())


def lengths_of(mesh, uses):
    sides = sides_of(triangles_of(mesh))
    _, first, counts = np.unique(edge_keys(sides), return_index=True, return_counts=True)
    return np.linalg.norm(np.subtract(*mesh.points[sides[first[counts == uses]].T]), axis=1)


@pytest.mark.parametrize("share", [0.5, 1 / 3, 0.25])
def test_a_sheet_keeps_its_outline_and_area_with_its_share_of_even_triangles(share):
    uneven = sheet(lambda u, v: ((u + u**2) / 2, 0 * u, v))
    own = reduced_proxy(uneven, share).mesh
    assert len(own.topology.counts) == pytest.approx(share * 2 * 24**2, rel=0.04)
    assert polygon_areas(own).sum() == pytest.approx(1)
    assert lengths_of(own, 1).sum() == pytest.approx(4)
    short, long = np.percentile(lengths_of(own, 2), [10, 90])
    assert long < 3 * short


def test_a_mesh_that_has_nothing_to_lose_is_solved_as_it_is():
    assert reduced_proxy(sheet(columns=3, rows=3), 0.25) is None


def test_a_soup_of_triangles_wound_anyhow_with_doubles_and_a_stray_point_reduces_as_the_clean_mesh():
    clean = tube(0.3)
    corners = clean.points[triangles_of(clean)]
    corners[::3] = corners[::3, ::-1]
    points = np.concatenate([corners, corners[:5], corners[:1, [0, 0, 1]]]).reshape(-1, 3)
    soup = Mesh(
        np.vstack([points, (9, 9, 9)]), Topology(np.full(len(points) // 3, 3), np.arange(len(points)))
    )
    proxy = reduced_proxy(soup, 0.25)
    assert len(proxy.mesh.topology.counts) == pytest.approx(2 * 24**2 / 4, rel=0.04)
    assert proxy.shown(proxy.mesh.points + 1.0) == pytest.approx(soup.points + 1, abs=1e-6)


def test_a_fin_stays_sewn_to_its_sheet():
    finned = joined(sheet(), sheet(lambda u, v: (0.5 + 0 * u, u / 2, v), columns=12))
    seam = lengths_of(reduced_proxy(finned, 0.25).mesh, 3)
    assert seam.sum() == pytest.approx(1)
    assert len(seam) < 20


def test_uv_panels_keep_their_seam_and_each_its_grain():
    mesh = sheet(has_uvs=True)
    topology = mesh.topology
    is_right = (mesh.points[topology.indices].reshape(-1, 4, 3)[..., 0].mean(1) > 0.5).repeat(4)
    uvs, rows = (
        np.vstack([topology.uvs, topology.uvs[:, ::-1] + 2]),
        topology.indices + is_right * len(mesh.points),
    )
    own = reduced_proxy(Mesh(mesh.points, attrs.evolve(topology, uvs=uvs, uv_indices=rows)), 0.25).mesh
    corners = own.points[own.topology.indices].reshape(-1, 3, 3)
    assert ((corners[..., 0] <= 0.5).all(1) | (corners[..., 0] >= 0.5).all(1)).all()
    warps = uv_warps(corners, own.topology.uvs[own.topology.uv_indices].reshape(-1, 3, 2))
    assert (np.abs(warps).argmax(1) == np.where(corners[..., 0].mean(1) > 0.5, 2, 0)).all()


def test_quads_with_no_uvs_hand_on_their_grain():
    own = reduced_proxy(sheet(lambda u, v: (u - v, 0 * u, u + v)), 0.25).mesh
    uvs = own.topology.uvs[own.topology.uv_indices].reshape(-1, 3, 2)
    warps = uv_warps(own.points[own.topology.indices].reshape(-1, 3, 3), uvs)
    assert warps[:, 0] == pytest.approx(warps[:, 2], abs=1e-6)


def test_close_layers_do_not_cross_and_each_follows_its_own():
    inner, outer = tube(0.3, 24, 8, 0.35), tube(0.303, 27, 7, 0.35)
    layers = joined(inner, outer)
    assert edges_through(layers, layers) == 0
    separately = joined(*(reduced_proxy(layer, 0.25).mesh for layer in (inner, outer)))
    assert edges_through(separately, separately) > 0
    proxy = reduced_proxy(layers, 0.25)
    assert edges_through(proxy.mesh, proxy.mesh) == 0
    assert len(proxy.mesh.points) < 0.8 * len(layers.points)
    is_outer = np.arange(len(layers.points))[:, None] >= len(inner.points)
    parted = layers.points + is_outer * (0, 0.5, 0)
    assert proxy.shown(proxy.driven(parted)) == pytest.approx(parted, abs=1e-6)


def test_a_mesh_that_crosses_itself_is_still_reduced():
    crossed = joined(sheet(), sheet(lambda u, v: (0.513 + 0 * u, u - 0.487, v + 0.01)))
    assert len(reduced_proxy(crossed, 0.25).mesh.topology.counts) < 0.27 * 4 * 24**2


def test_it_stays_outside_a_collider():
    sleeve, arm = tube(0.3), tube(0.294, 50, 7)
    assert edges_through(reduced_proxy(sleeve, 0.25).mesh, arm) > 0
    own = reduced_proxy(sleeve, 0.25, obstacles=[arm]).mesh
    assert edges_through(own, arm) == edges_through(arm, own) == 0


def proxies():
    bumpy = sheet(lambda u, v: (u, 0.004 * np.sin(40 * u), v))
    return [(bumpy, reduced_proxy(bumpy, 0.25)), (bumpy, CustomProxy(bumpy, sheet(columns=8, rows=8)))]


def test_the_rest_pose_comes_back_exactly_and_a_rigid_motion_rigidly():
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]
    turn *= np.linalg.det(turn)
    for mesh, proxy in proxies():
        assert np.array_equal(proxy.shown(proxy.mesh.points.astype(float)), mesh.points)
        moved = mesh.points @ turn + 3
        assert proxy.shown(proxy.driven(moved)) == pytest.approx(moved, abs=1e-6)


def test_a_flat_sheet_rolled_up_is_round_and_not_faceted():
    flat, radius = sheet(), 0.3
    for proxy in (reduced_proxy(flat, 0.25), CustomProxy(flat, sheet(columns=8, rows=8))):
        x, _, z = proxy.mesh.points.T.astype(float)
        rolled = np.stack([radius * np.sin(x / radius), radius * np.cos(x / radius), z], axis=1)
        is_inner = np.abs(flat.points[:, 0] - 0.5) < 0.3
        errors = np.hypot(*proxy.shown(rolled)[is_inner, :2].T) - radius
        chords = np.hypot(*rolled[edges_of(sides_of(triangles_of(proxy.mesh)))].mean(1)[:, :2].T) - radius
        assert np.abs(errors).mean() < 0.3 * np.abs(chords).mean()
