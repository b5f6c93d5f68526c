"""Random cuts through messy meshes, against what their polygons give when looked at one by one."""

import itertools

import numpy as np
import pytest
from solver import scenes

from dgsim.solver.elements import Elements
from dgsim.solver.layout import Layout

ROOM = 400


def messy(random):
    """Quads, triangles, holes, doubled faces, fins, repeated corners, and vertices to be welded."""
    side = random.integers(3, 8)
    flat = np.c_[np.mgrid[:side, :side].reshape(2, -1).T, np.zeros(side**2)]
    points, faces = list(flat + random.normal(0, 0.15, flat.shape)), []
    for first in (row * side + column for row, column in itertools.product(range(side - 1), repeat=2)):
        a, b, c, d = first, first + 1, first + side + 1, first + side
        points += [points[a], points[a] + (0, 0, 1)]
        double, above = len(points) - 2, len(points) - 1
        quad = [double if random.random() < 0.2 else a, b, c, d]
        odd = [[quad[:3], [a, c, d]], [quad, quad[::-1]], [quad, [a, b, above]], [[*quad, d]], []]
        faces += [quad] if not faces or random.random() < 0.6 else odd[random.integers(len(odd))]
    return np.array(points), scenes.topology(faces)


def cut_at_random(seed):
    """The topology, and the cloth with its cut edges after each of a few rounds."""
    random = np.random.default_rng(seed)
    mesh = messy(random)
    part = Layout([scenes.cloth(mesh)], [ROOM]).parts[0]
    splitting, count = part.splitting, len(part.whole.shape.points)
    torn, states = splitting.whole, []
    for _ in range(3):
        is_cut = splitting.open_edges(torn) | (
            splitting.can_cut & (random.random(len(splitting.edges)) < 0.25)
        )
        torn = splitting.split(torn, is_cut, np.zeros(count, bool), np.zeros(count, int), ROOM) or torn
        states.append((part.torn_as(torn, ROOM), {tuple(edge) for edge in splitting.edges[is_cut]}))
    return mesh[1], states


def groups(labels):
    return {frozenset(np.flatnonzero(labels == label)) for label in set(labels)}


def fans(topology, point_at, cut):
    """A label for each corner, shared by those at one point whose faces are alike or share an uncut edge."""
    faces = np.split(np.arange(len(point_at)), topology.face_starts[1:])
    # Faces that meet only at a point stay joined there until a cut reaches it.
    labels = np.where(np.isin(point_at, list(cut)), np.arange(len(point_at)), -1 - point_at)
    sides = [
        {tuple(sorted(pair)) for pair in zip(own, np.roll(own, 1), strict=True)}
        for own in (point_at[f] for f in faces)
    ]
    for (one, own), (other, theirs) in itertools.product(zip(faces, sides, strict=True), repeat=2):
        is_same = sorted(point_at[one]) == sorted(point_at[other])
        for point in set(point_at[one]) if is_same else set(itertools.chain(*(own & theirs) - cut)):
            corners = [corner for corner in (*one, *other) if point_at[corner] == point]
            labels[np.isin(labels, labels[corners])] = labels[corners[0]]
    return labels


@pytest.mark.parametrize("seed", range(12))
def test_each_fan_has_a_point_and_a_vertex_is_copied_only_where_it_has_parted(seed):
    topology, states = cut_at_random(seed)
    for part, cut in states:
        torn, whole = part.torn, part.splitting.whole
        assert groups(torn.point_at) == groups(fans(topology, whole.point_at, cut))
        assert (part.origins[torn.point_at] == whole.point_at).all()
        assert groups(torn.vertex_at) == groups(torn.point_at.astype(int) << 20 | topology.indices)
        sources = np.append(np.arange(len(part.shape.of_input)), torn.copied)
        assert (sources[torn.vertex_at] == topology.indices).all()


@pytest.mark.parametrize("seed", range(12))
def test_the_patched_tables_are_those_of_the_torn_polygons(seed):
    topology, states = cut_at_random(seed)
    for part, _ in states:
        shape, sheet = part.shape, part.sheet
        polygons = [set(own) for own in np.split(part.torn.point_at, topology.face_starts[1:])]
        for torn, whole in (shape.triangles, part.whole.shape.triangles), (part.faces, part.whole.faces):
            assert (part.origins[torn] == whole).all()
            assert all(any(set(ids) <= polygon for polygon in polygons) for ids in torn)
        sides = {frozenset(pair) for ids in shape.triangles for pair in itertools.combinations(ids, 2)}
        assert len(shape.edges) == len(sides) and set(map(frozenset, shape.edges)) == sides
        assert np.bincount(part.origins, sheet.point_areas) == pytest.approx(part.whole.sheet.point_areas)


def test_a_slit_cuts_just_the_cords_braces_and_hinges_that_lie_across_it():
    part = Layout([scenes.cloth(scenes.grid(24.0, 24))], [ROOM]).parts[0]
    splitting, x = part.splitting, part.whole.shape.points[:, 0].round()
    none = np.zeros(len(x), int)
    torn = splitting.split(splitting.whole, (x[splitting.edges] == 11).all(1), none > 0, none, ROOM)
    opened, sheet = part.torn_as(torn, ROOM), part.whole.sheet
    elements = Elements(part.whole, sheet, none > 0)
    tables = sheet.hinges, elements.braces.ends, *(cords.ends for cords in elements.cords), sheet.triangles
    is_left = opened.shape.points[:, 0] < 11  # the lips have parted
    for whole, patch in zip(tables, elements.patches(opened.gaps), strict=True):
        ids = patch.applied(whole)
        is_cut = (ids < 0).all(1)
        assert is_cut[(x[whole].min(1) < 11) & (x[whole].max(1) > 11)].all()
        assert not is_cut[(x[whole].min(1) > 11) | (x[whole].max(1) < 11)].any()
        assert all(len(set(is_left[own[own >= 0]])) == 1 for own in ids[~is_cut & (np.ptp(x[whole], 1) > 0)])
