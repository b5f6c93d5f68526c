"""Small scenes for the solver alone, in metres, and the loop that steps them."""

import itertools

import attrs
import numpy as np
from scipy.spatial import Delaunay

from dgsim.base.content import frozen_array
from dgsim.geometry import primitives
from dgsim.geometry.mesh import Topology
from dgsim.solver.inputs import Body, Inputs, Material, Pin, Surface, World
from dgsim.solver.material_inputs import Solving
from dgsim.solver.simulator import Simulator

G = 9.81
WEIGHTLESS = (0.0, 0.0, 0.0)
NO_CONTACT = Surface(collide=False, self_collide=False)
X, Y, Z = np.eye(3)
_DEFAULT_SURFACE = Surface()


def topology(faces, uvs=None):
    """`faces` may differ in size. `uvs` has one row for each point."""
    indices = np.concatenate(faces)
    return Topology([len(face) for face in faces], indices, uvs, None if uvs is None else indices)


def grid(size, cells, *, origin=(0, 0, 0), axes=(X, Z)):
    """Points and a topology of quads with no UVs. Points and first edges run along the first of `axes`."""
    size, cells = np.broadcast_to(size, 2), np.broadcast_to(cells, 2)
    flat = np.stack(np.meshgrid(*map(np.linspace, (0, 0), size, cells + 1)), axis=2)
    at = np.arange(flat.size // 2).reshape(flat.shape[:2])
    quads = np.stack([at[:-1, :-1], at[:-1, 1:], at[1:, 1:], at[1:, :-1]], axis=2).reshape(-1, 4)
    return origin + flat.reshape(-1, 2) @ np.array(axes), topology(quads)


def irregular(size, cells, *, origin=(0, 0, 0), axes=(X, Z)):
    """The same outline in uneven triangles, with u along the first of `axes`."""
    flat, size = grid(size, cells, axes=(X, Y))[0][:, :2], np.broadcast_to(size, 2)
    is_inside = (flat > 0) & (flat < size)
    flat += np.random.default_rng(0).uniform(-0.35, 0.35, flat.shape) * size / cells * is_inside
    return origin + flat @ np.array(axes), topology(Delaunay(flat).simplices, flat)


def sphere(radius, *, centre=(0, 0, 0), cells=16):
    mesh = primitives.sphere(radius, cells, cells)
    return mesh.points.astype(float) + centre, mesh.topology


def box(size, *, centre=(0, 0, 0), cells=1):
    mesh = primitives.cube(*np.broadcast_to(size, 3), cells, cells, cells)
    return mesh.points.astype(float) + centre, mesh.topology


def cloth(mesh, *, surface=_DEFAULT_SURFACE, pinned=None, strength=1.0, name="cloth", mode=None, **material):
    """`mesh` is points and a topology. `pinned` is indices or a mask. The rest go to `Material`."""
    body = attrs.evolve(collider(mesh, surface=surface, name=name), material=Material(**material))
    if mode:
        body = attrs.evolve(body, effects=(Solving(mode),))
    if pinned is None:
        return body
    vertices = frozen_array(np.arange(len(body.points))[pinned], np.int32)
    return attrs.evolve(body, pins=(Pin(vertices, strength),))


def collider(mesh, *, surface=_DEFAULT_SURFACE, name="collider"):
    return Body(name=name, points=frozen_array(mesh[0], float), topology=mesh[1], surface=surface)


def moved(body, points):
    """The body with its input, and so its pins, somewhere else."""
    return attrs.evolve(body, points=frozen_array(points, float))


def inputs(*bodies, **world):
    """The keywords go to `World`."""
    return Inputs(World(**world), bodies)


class Run:
    """A simulation in progress. `scene` is `Inputs`, or a function that gives them for a frame from 0."""

    def __init__(self, scene, **options):
        self.scene = scene if callable(scene) else lambda frame: scene
        self.simulator = Simulator(self.scene(0), **options)
        self.states = [self.simulator.start]

    @property
    def state(self):
        return self.states[-1]

    def play(self, frames):
        first = len(self.states) - 1
        for before, after in itertools.pairwise(map(self.scene, range(first, first + frames + 1))):
            self.states.append(self.simulator.step(self.state, before, after))
        return self

    def settle(self, speed=1e-4, most_frames=600):
        """Play until nothing has moved faster than `speed` for three frames."""
        self.play(3)
        duration = self.scene(0).world.duration
        while np.ptp([state.positions for state in self.states[-4:]], axis=0).max() > speed * duration:
            assert len(self.states) <= most_frames, "the cloth never came to rest"
            self.play(1)
        return self

    def points(self, frame=-1, body=0):
        """[n, 3] in the order of the body's input."""
        return self.simulator.points(self.states[frame], body)

    def path(self, body=0):
        """[frames, n, 3]"""
        return np.array([self.points(frame, body) for frame in range(len(self.states))])

    def velocities(self, frame=-1, body=0):
        state = self.states[frame]
        return self.simulator.points(attrs.evolve(state, positions=state.velocities), body)

    def disturb(self, *, displacement=np.zeros_like, velocity=np.zeros_like):
        """Add to the last state. Each is a function of all cloth points [n, 3], or one vector for all."""
        at = self.state.positions
        shift, kick = (change(at) if callable(change) else change for change in (displacement, velocity))
        velocities = (self.state.velocities + kick).astype(np.float32)
        self.states[-1] = attrs.evolve(self.state, positions=at + shift, velocities=velocities)
        return self


def run(scene, frames, **options):
    """The options go to `Simulator`."""
    return Run(scene, **options).play(frames)
