"""The dropped ball in Newton's VBD solver on the CPU, with the steps and iterations of its own example.

Its frames are slow and all cost alike, so it starts at the end of the free fall, at the speed of that fall.
"""

from __future__ import annotations

import newton
import numpy as np
import warp as wp

from benchmarks import scenes
from benchmarks.recording import Recording, peak_bytes
from benchmarks.solids.scene import Drop, run_from_command_line

_SUBSTEPS, _ITERATIONS = 24, 10
_AT_A_TIME = 2  # substeps, since a whole frame of a fine ball outlasts the time limit


def run(drop: Drop) -> Recording:
    wp.set_device("cpu")
    bytes_before, fall = peak_bytes(), drop.points[:, 1].min() - drop.thickness
    builder = newton.ModelBuilder(up_axis="Y", gravity=(0.0, -scenes.GRAVITY, 0.0))
    builder.add_ground_plane()
    builder.add_soft_mesh(
        pos=wp.vec3(0, -fall, 0),
        rot=wp.quat_identity(),
        scale=1.0,
        vel=wp.vec3(0, -np.sqrt(2 * scenes.GRAVITY * fall), 0),
        vertices=drop.points.tolist(),
        indices=drop.tets.ravel().tolist(),
        density=drop.density,
        k_mu=drop.shear_modulus,
        k_lambda=drop.bulk_modulus - 2 / 3 * drop.shear_modulus,
        k_damp=drop.damping * drop.shear_modulus,
        particle_radius=drop.thickness,
    )
    builder.color()
    model = builder.finalize()
    model.soft_contact_ke, model.soft_contact_kd, model.soft_contact_mu = 1e5, 0.0, scenes.FRICTION
    solver = newton.solvers.SolverVBD(
        model, iterations=_ITERATIONS, particle_enable_self_contact=False, particle_enable_tile_solve=False
    )
    states, control, pipeline = (
        [model.state(), model.state()],
        model.control(),
        newton.CollisionPipeline(model),
    )
    contacts = pipeline.contacts()
    with wp.ScopedCapture() as capture:
        for _ in range(_AT_A_TIME):
            states[0].clear_forces()
            pipeline.collide(states[0], contacts)
            solver.step(*states, control, contacts, 1 / scenes.FPS / _SUBSTEPS)
            states.reverse()

    def step() -> np.ndarray:
        wp.capture_launch(capture.graph)
        return states[0].particle_q.numpy()

    return drop.record(step, lambda: _SUBSTEPS, bytes_before, _AT_A_TIME / _SUBSTEPS)


if __name__ == "__main__":
    run_from_command_line(run)
