"""--profile, which tells where the time went."""

from pathlib import Path

import pytest

from dgsim import cmds

DRAPE = "drape cape.obj --on box.obj --motion slide.pc2 --quality draft"


def test_a_profile_adds_up_counts_every_substep_and_changes_no_byte(studio):
    plain = studio.json(f"{DRAPE} -o plain.pc2")
    summary = studio.json(f"{DRAPE} -o timed.pc2 --profile")
    assert plain["profile"] is None
    assert Path("plain.pc2").read_bytes() == Path("timed.pc2").read_bytes()
    stages = {own["stage"]: own for own in summary["profile"]}
    wanted = {"predict", "bend", "cords", "stretch", "search", "respond", "make safe", "host work", "write"}
    assert all(stages[name]["seconds"] > 0 for name in wanted)
    assert sum(own["share"] for own in stages.values()) == pytest.approx(1, abs=0.01)
    (stretch,), (predict,) = stages["stretch"]["passes"], stages["predict"]["passes"]
    assert stretch["runs"] == predict["runs"] >= sum(own["substeps"] for own in summary["per_frame"])


def test_a_feature_shows_up_in_the_printed_table_only_while_it_is_used(studio):
    def stages():
        table = studio.call("run shot.dgs -o run.pc2 --profile").out.partition("\nStage ")[2]
        return {line.split("  ")[0] for line in table.splitlines()[1:]}

    studio.json(f"{DRAPE} --frames 1-2 -o plain.pc2 --save-scene shot.dgs")
    without = stages()
    cmds.constrain("attach", "cape.vtx[0]", "box")
    cmds.file("shot.dgs", save=True)
    assert stages() - without == {"tying"}
