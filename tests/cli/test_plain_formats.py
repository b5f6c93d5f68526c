from pathlib import Path

import numpy as np
from formats.plain_files import binary_stl, mdd, ply, xyz

from dgsim.formats import read_point_cache
from dgsim.geometry.triangulate import triangulate


def test_the_same_shot_in_other_formats_gives_the_same_cloth(studio):
    faces = {"list uchar int vertex_indices": studio.cape.topology.indices.reshape(-1, 4).tolist()}
    Path("cape.ply").write_bytes(ply("binary_big_endian", vertex=xyz(studio.cape.points), face=faces))
    Path("slide.mdd").write_bytes(mdd(np.arange(1, 7) / 30, studio.slide))
    studio.write("box.obj", studio.box, studio.slide)
    bodies = ["box.obj --motion slide.pc2", "box.obj --motion slide.mdd", "box.obj --motion box.#.obj"]
    results = []
    for body in [*bodies, "box.####.obj"]:
        summary = studio.json(f"drape cape.ply --on {body} --fps 30 -o out.pc2 --save-scene shot.dgs")
        assert (summary["start"], summary["end"]) == (1, 6)
        results.append(Path("out.pc2").read_bytes())
    assert len(set(results)) == 1
    assert read_point_cache("out.pc2").samples[-1][:, 0].mean() > 0.01
    assert "cannot find" not in studio.call("check shot.dgs").out


def test_cloth_rests_on_an_stl(studio):
    Path("box.stl").write_bytes(
        binary_stl(studio.box.points[studio.box.topology.indices[triangulate(studio.box)[0]]])
    )
    assert [studio.json("info box.stl")[key] for key in ("format", "points", "faces")] == ["STL", 8, 12]
    studio.json("drape cape.obj --on box.stl --frames 1-6 -o out.pc2")
    assert 0.5 < read_point_cache("out.pc2").samples[-1][:, 1].mean() < 0.509


def test_a_sequence_is_not_written_over_while_it_is_read(studio):
    studio.write("walk.obj", studio.box, studio.slide)
    for output in "walk.obj", "walk.####.obj":
        assert "also an input" in studio.call(f"drape cape.obj --on walk.#.obj -o {output}").err
