"""The turning head in Newton's VBD solver on the CPU, with the step and iterations of its cable examples.

Each segment is a rigid capsule. The first of each strand moves with the head, which is an exact sphere.
"""

from __future__ import annotations

import newton
import numpy as np
import warp as wp

from benchmarks import scenes
from benchmarks.hair import scene

_SUBSTEPS, _ITERATIONS = 25, 5
_HEAVIER = 1e6  # masses and stiffnesses alike, for the same motion: it raises inertias that are tiny
_SEGMENT = scene.LENGTH / (scene.POINTS - 1)


@wp.kernel
def _turn(
    held: wp.array[int], start: wp.array[wp.transform], angle: float, poses: wp.array[wp.transform]
) -> None:
    turn = wp.transform(wp.vec3(), wp.quat_from_axis_angle(wp.vec3(0.0, 1.0, 0.0), angle))
    poses[held[wp.tid()]] = turn * start[held[wp.tid()]]


def _model(strands: int) -> tuple[newton.Model, list[int]]:
    """Also the bodies that the head carries, itself last."""
    builder = newton.ModelBuilder(up_axis="Y", gravity=(0.0, -scenes.GRAVITY, 0.0))
    shared = {"mu": scene.FRICTION, "gap": 0.002, "ke": 1e9, "kd": 0.0}
    # A negative group meets every group but its own.
    hair = builder.ShapeConfig(density=_HEAVIER * scene.DENSITY, collision_group=-1, **shared)
    stiffnesses = {"stretch": scene.STRETCH, "bend": scene.BEND, "twist": scene.TWIST}
    joints = {f"{name}_stiffness": value / _SEGMENT for name, value in stiffnesses.items()}
    joints |= {f"{name}_damping": scene.DAMPING * stiffnesses[name] / _SEGMENT for name in ("bend", "twist")}
    joints = {name: _HEAVIER * value for name, value in joints.items()}
    rods = (newton.Rod(points, radius=scene.RADIUS) for points in scene.groom(strands))
    held = [builder.add_rod(rod=rod, cfg=hair, **joints)[0][0] for rod in rods]
    held.append(builder.add_link())
    builder.add_shape_sphere(held[-1], radius=scene.HEAD, cfg=builder.ShapeConfig(**shared))
    for body in held:
        builder.body_mass[body] = builder.body_inv_mass[body] = 0.0
        builder.body_inertia[body] = builder.body_inv_inertia[body] = wp.mat33(0.0)
    builder.color()
    return builder.finalize(), held


def set_up(strands: int, frames: int) -> scene.Step:
    wp.set_device("cpu")
    model, bodies = _model(strands)
    held, start = wp.array(bodies, dtype=int), wp.clone(model.body_q)
    solver = newton.solvers.SolverVBD(model, iterations=_ITERATIONS)
    pipeline = newton.CollisionPipeline(model)
    states, control, contacts = [model.state(), model.state()], model.control(), pipeline.contacts()

    def step(frame: int) -> tuple[np.ndarray, int]:
        for done in range(1, _SUBSTEPS + 1):
            angle = scene.angle(frame - 1 + done / _SUBSTEPS)
            wp.launch(_turn, len(bodies), [held, start, angle, states[0].body_q])
            states[0].clear_forces()
            pipeline.collide(states[0], contacts)
            solver.step(*states, control, contacts, 1 / scene.FPS / _SUBSTEPS)
            states.reverse()
        return _points(states[0].body_q.numpy()[:-1].reshape(strands, -1, 7)), _SUBSTEPS

    return step


def _points(poses: np.ndarray) -> np.ndarray:
    """Where the capsules start, and where the last of each strand ends."""
    x, y, z, w = np.moveaxis(poses[..., 3:], -1, 0)
    halves = _SEGMENT * np.stack([x * z + w * y, y * z - w * x, 0.5 - x * x - y * y], axis=-1)
    return np.concatenate([poses[..., :3] - halves, (poses[..., :3] + halves)[:, -1:]], axis=1)


if __name__ == "__main__":
    scene.run_from_command_line(set_up)
