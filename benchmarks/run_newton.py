"""Record one scene in NVIDIA Newton's VBD cloth solver. It runs in a Python that has newton."""

from __future__ import annotations

import os
import time
from typing import Any

import newton
import numpy as np
import warp as wp

from benchmarks import scenes
from benchmarks.recording import Recording, peak_bytes, record, runner_parser

_ITERATIONS, _RINGS = 10, 2  # as in its examples; the rings of neighbours are left out of self-contact


@wp.kernel
def move_pins(pins: wp.array[int], goals: wp.array2d[wp.vec3], substep: int, q: wp.array[wp.vec3]) -> None:
    i = wp.tid()
    q[pins[i]] = goals[substep, i]


class _TooSlowError(Exception):
    """The time is up within the first two frames."""


def run(name: str, size: int, substeps: int, seconds: float) -> Recording:
    scene, bytes_before = scenes.SCENES[name](size), peak_bytes()
    model = _model(scene, size)
    solver = newton.solvers.SolverVBD(
        model,
        iterations=_ITERATIONS,
        particle_enable_self_contact=scene.self_collide,
        particle_self_contact_margin=scene.gap,
        particle_self_contact_gap=scene.gap,
        particle_topological_contact_filter_threshold=_RINGS,
        particle_vertex_contact_buffer_size=64,
        particle_edge_contact_buffer_size=128,
    )
    states, control, pipeline = (
        [model.state(), model.state()],
        model.control(),
        newton.CollisionPipeline(model),
    )
    control.particle_target_q.assign(states[0].particle_q)
    contacts, pins = pipeline.contacts(), wp.array(scene.pins, dtype=int)
    # On the CPU one frame may outlast the time limit, so there a graph holds only two substeps.
    at_once = 2 if wp.get_device().is_cpu else substeps
    goals = wp.array(np.tile(scene.points[scene.pins], (at_once, 1, 1)), dtype=wp.vec3, ndim=2)
    with wp.ScopedCapture() as capture:
        for substep in range(at_once):
            states[0].clear_forces()
            if scene.pin_path:
                wp.launch(move_pins, len(pins), [pins, goals, substep, control.particle_target_q])
            pipeline.collide(states[0], contacts)
            solver.step(*states, control, contacts, 1 / scenes.FPS / substeps)
            states.reverse()
    began, reached = time.perf_counter(), 0.0

    def step(frame: int) -> np.ndarray:
        nonlocal reached
        if scene.self_collide:
            solver.rebuild_bvh(states[0])
        for done in range(0, substeps, at_once):
            if 0 < reached < 2 and time.perf_counter() - began > seconds:
                raise _TooSlowError
            if scene.pin_path:
                times = (frame - 1 + (done + 1 + np.arange(at_once)) / substeps) / scenes.FPS
                goals.assign(np.array(list(map(scene.pin_path, times)), np.float32))
            wp.capture_launch(capture.graph)
            reached = frame - 1 + (done + at_once) / substeps
        return states[0].particle_q.numpy()

    try:
        return record(scene, step, lambda: substeps, bytes_before, seconds)
    except _TooSlowError:
        each = np.full(2, (time.perf_counter() - began) / reached)
        memory = np.array([bytes_before, peak_bytes()])
        return Recording(scene.points[None], each, np.full(2, substeps), memory, share=reached / 2)


def _model(scene: scenes.Scene, size: int) -> Any:
    builder = newton.ModelBuilder(up_axis="Y", gravity=(0.0, -scenes.GRAVITY, 0.0))
    builder.add_cloth_mesh(
        pos=wp.vec3(),
        rot=wp.quat_identity(),
        scale=1.0,
        vel=wp.vec3(),
        vertices=scene.points.tolist(),
        indices=scene.triangles.ravel().tolist(),
        density=scenes.DENSITY,
        tri_ke=scenes.STRETCH / 2,
        tri_ka=scenes.STRETCH / 2,
        tri_kd=2e-4,
        edge_ke=scenes.BEND * (size - 1),  # its hinge stiffness is per unit of edge length
        edge_kd=0.0,
        particle_radius=scene.gap,
    )
    if scene.ground:
        builder.add_ground_plane()
    if scene.collider:
        builder.add_shape_mesh(-1, mesh=newton.Mesh(scene.collider[0], scene.collider[1].ravel()))
    builder.color(include_bending=True)
    model = builder.finalize()
    model.soft_contact_ke, model.soft_contact_kd, model.soft_contact_mu = 1e3, 0.1, scenes.FRICTION
    flags = model.particle_flags.numpy()
    flags[scene.pins] |= newton.ParticleFlags.KINEMATIC
    model.particle_flags = wp.array(flags)
    return model


if __name__ == "__main__":
    parser = runner_parser(__doc__)
    parser.add_argument("--steps", type=int, default=24, help="even; its examples take 600 a second")
    arguments = parser.parse_args()
    wp.set_device(os.environ.get("DGSIM_DEVICE") or wp.get_preferred_device())
    run(arguments.scene, arguments.size, arguments.steps, arguments.seconds).save(arguments.output)
