"""One variant's work, and the sheet that is made of several, with no cluster."""

from pathlib import Path

import numpy as np
import pytest
from cli.test_resume import DRAPE, files, saved, solver  # noqa: F401
from nodes.nucleus.cloth_scenes import flag
from PIL import Image
from pyro.smoke_scenes import plume

from dgsim import cmds
from dgsim.cli.shot import Shot
from dgsim.cli.wedges import sheet
from dgsim.cli.wedges.child import work
from dgsim.cli.wedges.job import Job
from dgsim.cli.wedges.stored_snapshots import load_snapshots
from dgsim.cli.wedges.table import Result
from dgsim.cli.wedges.variants import Variant
from dgsim.cmds.playblast import View


@pytest.fixture
def call(solver):  # noqa: F811
    return solver.call


def worked(folder="b", source="shot.dgs", frames=None, **options):
    Path(folder).mkdir(exist_ok=True)
    job = Job(shot=Shot(Path(source), frames), folder=Path(folder), **{"format": "pc2"} | options)
    return Result(1, Variant(Path(source), {}, folder), job, work(job, lambda _: None))


def test_a_rerun_redoes_only_what_is_outdated(studio, call, solver):  # noqa: F811
    def assert_is(status, last=6):
        solver.count = 0
        result = worked(frames=range(1, last + 1))
        assert (result.outcome.status, solver.count == 0) == (status, status == "skipped")
        assert call(f"run shot.dgs --frames 1-{last} -o a/cloth.pc2").status == 0
        assert files("a") == files("b")
        shown = load_snapshots(result.job.snapshots)[last].cloths[0].points
        cmds.currentTime(last)
        assert np.array_equal(shown, cmds.points("nClothShape1"))

    call(f"{DRAPE} -o a/cloth.pc2 --save-scene shot.dgs")
    assert_is("done", 4)
    assert_is("skipped", 4)
    assert_is("resumed")
    studio.write("slide.pc2", studio.box, studio.slide[::-1])
    assert_is("redone")
    call("run shot.dgs --set nClothShape1.friction=0 -o a/cloth.pc2 --save-scene other.dgs")
    Path("other.dgs").replace("shot.dgs")
    assert_is("redone")
    Path("b/.snapshots").write_text("damaged, and longer than a header")
    assert worked().outcome.status == "skipped"
    assert_is("skipped")
    Path("b/.cloth.pc2.resume").write_text("damaged, and longer than a header")
    assert_is("redone")


def test_smoke_is_written_and_pictured(call):
    plume(8)
    call(f"{saved(3)} --volumes a/smoke.####.vdb")
    result = worked(format="vdb")
    assert files("a") == files("b") != {}
    assert load_snapshots(result.job.snapshots)[3].volumes[0].dense("density").max() > 0


def cloth_widths(results, row=None):
    """In pixels, for each cell of the sheet by row."""
    (path,) = sheet.save_sheets(Path(), results, View((64, 48)), row)
    picture = np.array(Image.open(path), int)
    columns = picture.shape[1] // 66
    rows = sum(len(result.outcome.pictured) for result in results) // columns
    is_red = picture[..., 0] > picture[..., 1] + 40
    return is_red.reshape(rows, -1, columns, 66).any(1).sum(2)


def test_the_sheet_has_one_camera_unless_that_would_lose_a_shot(call):
    results = []
    for name, size in {"small": 0.5, "large": 1, "huge": 5}.items():
        cmds.file(new=True, force=True)
        flag(size=size)
        saved(2)
        results.append(worked(name, Path("shot.dgs").rename(f"{name}.dgs"), pictured=[1, 2]))
    small, large = cloth_widths(results[:2])
    assert large / small == pytest.approx([2, 2], rel=0.2)
    small, huge = cloth_widths(results[::2])
    assert huge / small == pytest.approx([1, 1], rel=0.2)
