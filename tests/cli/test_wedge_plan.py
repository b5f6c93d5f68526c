"""What a wedge will run, and what it refuses before any work."""

import json
from pathlib import Path

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import flag

from dgsim import cmds
from dgsim.cli.wedges import cluster, progress
from dgsim.cli.wedges.job import Outcome

WEDGE = "wedge shot.dgs -o out"


@pytest.fixture
def planned(studio):
    cmds.file(new=True, force=True)
    flag()
    cmds.playbackOptions(minTime=1, maxTime=6)
    cmds.file("shot.dgs", save=True, force=True)
    return lambda options: studio.json(f"{WEDGE} --dry-run {options}")["variants"]


def rows(variants):
    return [tuple(variant["values"].values()) for variant in variants]


@pytest.mark.parametrize(
    ("varied", "values"),
    [
        ("nucleus1.gravity=1,2.5,1", ["1", "2.5"]),
        ("nucleus1.gravity=0..0.3:4", ["0", "0.1", "0.2", "0.3"]),
        ("nucleus1.gravityDirectionX=1..-1:3", ["1", "0", "-1"]),
        ("nucleus1.gravity=1e-6..1e-2:3:log", ["1e-06", "0.0001", "0.01"]),
        ("nucleus1.gravity=1000..1000.01:3", ["1000", "1000.005", "1000.01"]),
        ("nucleus1.subSteps=1..3:7", ["1", "2", "3"]),
        ("nucleus1.solverQuality=draft,high", ["draft", "high"]),
        ("nucleus1.windDirection=(1,0,0),(0,0,1)", ["(1,0,0)", "(0,0,1)"]),
    ],
)
def test_lists_and_ranges(planned, varied, values):
    assert rows(planned(f"--vary {varied}")) == [(value,) for value in values]
    assert not Path("out").exists()


def test_a_grid_has_every_combination_and_names_that_outlast_a_new_value(planned):
    small = planned("--vary nucleus1.gravity=1,2 --vary nClothShape1.friction=0,0.5")
    assert rows(small) == [("1", "0"), ("1", "0.5"), ("2", "0"), ("2", "0.5")]
    assert small[1]["name"] == "shot_gravity=1_friction=0.5"
    large = planned("--vary nucleus1.gravity=0,1,2 --vary nClothShape1.friction=0,0.2,0.5")
    assert all(variant in large for variant in small)


def test_shots_of_one_name_get_folders_of_their_own(planned):
    Path("b").mkdir()
    Path("b/SHOT.dgs").write_bytes(Path("shot.dgs").read_bytes())
    names = [variant["name"].lower() for variant in planned("b/SHOT.dgs ./b/../shot.dgs")]
    assert len(set(names)) == len(names) == 2


def test_a_sample_follows_its_seed_and_its_ranges_and_can_grow(planned):
    varied = (
        "--vary nucleus1.gravity=2..4 --vary nucleus1.airDensity=0.01..100:log --vary nucleus1.subSteps=1..3"
    )
    sample = rows(planned(f"{varied} --random 600"))
    assert (
        rows(planned(f"{varied} --random 5")) == sample[:5] != rows(planned(f"{varied} --random 5 --seed 1"))
    )
    gravity, density, substeps = np.array(sample, float).T
    assert np.quantile(gravity, [0, 0.25, 0.75, 1]) == pytest.approx([2, 2.5, 3.5, 4], abs=0.12)
    assert np.quantile(np.log10(density), [0, 0.25, 0.75, 1]) == pytest.approx([-2, -1, 1, 2], abs=0.24)
    assert [np.mean(substeps == count) for count in (1, 2, 3)] == pytest.approx([1 / 3] * 3, abs=0.06)
    assert abs(np.corrcoef(gravity, np.log(density))[0, 1]) < 0.15


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--vary nucleus1.gravty=1,2", "Did you mean 'gravity'"),
        ("--vary nucleus9.gravity=1,2", "shot.dgs: --vary nucleus9.gravity"),
        ("--vary nClothShape1.friction=0.1,-3", "--vary nClothShape1.friction=-3"),
        ("--vary nClothShape1.friction=-1..1 --random 1", "--vary nClothShape1.friction=-1"),
        ("--vary nucleus1.gravity=1,nan", "finite"),
        ("--vary nucleus1.solverQuality=draft,best", "solverQuality=best"),
        ("--vary nucleus1.gravity=1 --vary nuc*.grty=2", "nucleus1.gravity twice"),
        ("--vary nucleus1.gravity", "write it as in"),
        ("--vary nucleus1.gravity=1..2", "how many"),
        ("--vary nucleus1.gravity=1:2:3", "FIRST..LAST:COUNT"),
        ("--vary nucleus1.gravity=1..2:1", "count from 2"),
        ("--vary nucleus1.gravity=1..1e999:3", "finite ends"),
        ("--vary nucleus1.gravity=0..2:3:log", "above 0"),
        ("--vary nucleus1.gravity=1..2:200 --vary nucleus1.airDensity=1..2:200", "40,000 variants"),
        ("--random 3", "nothing to draw"),
        ("--set nucleus1.gravity=much", "--set nucleus1.gravity=much"),
        ("--at 7", "from 1 to 6"),
        ("--size 0x4", "picture size"),
        ("--format vdb", "no smoke"),
        ("--replace sheet=lost.obj", "lost.obj"),
        ("-o shot.dgs", "cannot make this folder"),
        ("--workers 2 --scheduler 127.0.0.1:1", "leave one out"),
    ],
)
def test_a_slip_is_refused_before_a_cluster_starts(studio, planned, monkeypatch, options, said):
    monkeypatch.setattr(cluster, "Client", None)
    monkeypatch.setattr(cluster, "LocalCluster", None)
    result = studio.call(f"{WEDGE} {options}")
    assert (result.status, result.out, Path("out").exists()) == (1, "", False)
    assert said in result.err


def test_a_shot_that_cannot_be_opened_holds_up_no_other(studio, planned):
    result = studio.call(f"{WEDGE} lost.ma --dry-run --json")
    good, bad = (variant["message"] for variant in json.loads(result.out)["variants"])
    assert (result.status, good) == (1, "")
    assert "lost.ma" in bad


@pytest.mark.parametrize(
    ("gpus", "named", "asked", "shares"),
    [
        (0, "", (99, None, None), (16, 1)),
        (0, "", (3, None, None), (3, 5)),
        (0, "", (99, 2, None), (2, 8)),
        (0, "", (99, None, 4), (4, 4)),
        (4, "", (99, None, None), (4, 4)),
        (4, "cuda:2", (99, None, None), (1, 16)),
        (4, "cpu", (99, None, None), (16, 1)),
    ],
)
def test_a_worker_has_a_gpu_or_a_share_of_the_cores(monkeypatch, gpus, named, asked, shares):
    import torch

    monkeypatch.setenv("DGSIM_THREADS", "16")
    monkeypatch.setenv("DGSIM_DEVICE", named)
    monkeypatch.setattr(cluster, "memory_bytes", lambda: 64e9)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    assert cluster.local_shares(*asked) == shares


def test_the_time_left_leaves_out_starting_up_and_skipped_variants(monkeypatch):
    class Clock:
        now = 0
        monotonic = staticmethod(lambda: Clock.now)

    lines = []
    monkeypatch.setattr(progress, "time", Clock)
    tally = progress.Tally(3, lambda line, *_: lines.append(line))
    tally.end("a", Outcome("skipped", summary={}))
    for Clock.now, share in [(10, 0.1), (20, 0.6)]:
        tally.advance("b", share)
    Clock.now = 28
    tally.end("b", Outcome("done", summary={}))
    assert lines[1:] == [
        "1 of 3 variants ended, 1 running",
        "1 of 3 variants ended, 1 running, 28 s left",
        "2 of 3 variants ended, 0 running, 28 s left",
    ]
