import subprocess
import sys
from pathlib import Path

import pytest

from dgsim import cmds
from dgsim.base.errors import SimulationError
from dgsim.formats import summarize

DRAPE = "drape cape.obj --on box.obj --motion slide.pc2"

MISTAKES = {
    "drap": "Did you mean 'drape'",
    "drape cape.obj -o out.pc2": "Missing option '--on'",
    f"{DRAPE} -o out.pc2 --frame 1-2": "--frames",
    f"{DRAPE} -o out.fbx": "out.fbx: cannot write a '.fbx' file",
    f"{DRAPE} -o nowhere/out.pc2": "the folder nowhere does not exist",
    f"{DRAPE} -o slide.pc2": "slide.pc2: this is also an input",
    f"{DRAPE} -o out.pc2 --picture out.exr": "use .png",
    f"{DRAPE} -o out.pc2 --picture nowhere/out.png": "the folder nowhere does not exist",
    f"{DRAPE} -o out.pc2 --save-scene out.ma": "saved as .dgs",
    f"{DRAPE} -o out.pc2 --frames 50": "as in 1001-1120",
    f"{DRAPE} -o out.pc2 --frames 5-1": "swap them",
    f"{DRAPE} -o out.pc2 --fabric coton": "Did you mean 'cotton'",
    f"{DRAPE} -o out.pc2 --units cubits": "not a unit of length",
    f"{DRAPE} -o out.pc2 --up-axis x": "--up-axis",
    f"{DRAPE} -o out.pc2 --fps 0": "not a frame rate",
    f"{DRAPE} -o out.pc2 --quality best": "'reference'",
    f"{DRAPE} -o out.pc2 --set friction=1": "write it as in",
    f"{DRAPE} -o out.pc2 --set nucleus.gravity=1": "Did you mean 'nucleus1'",
    f"{DRAPE} -o out.pc2 --set nucleus1.gravty=1": "Did you mean 'gravity'",
    f"{DRAPE} -o out.pc2 --set nucleus1.gravity=nan": "finite",
    f"{DRAPE} -o out.pc2 --set nucleus1.gravity=1,6": "--set nucleus1.gravity=1,6",
    f"{DRAPE} -o out.pc2 --set nClothShape1.friction=-1": "0 or more",
    "drape absent.obj --on box.obj -o out.pc2": "absent.obj: there is no such file",
    "drape empty.obj --on box.obj -o out.pc2": "empty.obj: the file is empty",
    "drape dots.obj --on box.obj -o out.pc2": "dots.obj: it has a mesh with no faces",
    "drape nan.obj --on box.obj -o out.pc2": "nan.obj, line 2",
    "drape cape.obj --on ./cape.obj -o out.pc2": "given twice",
    "drape cape.obj --on slide.pc2 -o out.pc2": "slide.pc2: cannot read meshes",
    "drape cape.obj --on box.obj --motion cut.pc2 -o out.pc2": "cut.pc2: the header promises 6 samples",
    "drape box.obj --on cape.obj --motion slide.pc2 -o out.pc2": "8 points, but cape.obj has 49",
    "run absent.dgs -o out.pc2": "absent.dgs",
    "run cape.obj -o out.pc2": "cape.obj",
    "run bare.dgs -o out.pc2": "bare.dgs: the scene has no cloth",
    "run shot.dgs -o slide.pc2": "slide.pc2: this is also an input",
    "info absent.obj": "absent.obj: there is no such file",
    "demo -o cape.obj": "cape.obj: cannot make this folder",
}


@pytest.fixture
def untidy(studio):
    Path("empty.obj").touch()
    Path("dots.obj").write_text("v 0 0 0\nv 1 0 0\n")
    Path("nan.obj").write_text("v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n")
    Path("cut.pc2").write_bytes(Path("slide.pc2").read_bytes()[:-20])
    cmds.file(new=True, force=True)
    cmds.file("bare.dgs", save=True)
    cmds.nCloth(cmds.importGeometry("box.obj", cache="slide.pc2"))
    cmds.file("shot.dgs", save=True)
    return studio


@pytest.mark.parametrize(("line", "message"), MISTAKES.items())
def test_a_mistake_gets_one_line_and_changes_no_file(untidy, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = untidy.call(line)
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert result.err.startswith("Error: ")
    assert message in result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_mistakes_are_found_before_the_solver_is_loaded(untidy):
    code = (
        "import sys; from dgsim.cli import main\n"
        f"assert {{main(line.split()) for line in {list(MISTAKES)}}} == {{1}}\n"
        "assert not {'torch', 'warp'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


@pytest.fixture
def fail_at(monkeypatch):
    from dgsim.solver.simulator import Simulator

    def arrange(frame, error):
        step = Simulator.step

        def failing(self, state, before, after):
            if round(state.elapsed * 24) + 2 == frame:
                raise error
            return step(self, state, before, after)

        monkeypatch.setattr(Simulator, "step", failing)

    return arrange


@pytest.mark.parametrize("output", ["out.pc2", "out.usdc"])
@pytest.mark.parametrize(
    ("error", "status", "opening"),
    [
        (KeyboardInterrupt(), 130, "Stopped."),
        (SimulationError("It blew up."), 1, "Error: Frame 5: It blew up."),
    ],
)
def test_stopping_keeps_the_finished_frames(studio, fail_at, output, error, status, opening):
    fail_at(5, error)
    result = studio.call(f"{DRAPE} -o {output}")
    assert result.status == status
    assert result.err.splitlines()[-1].startswith(f"{opening} {output} keeps frames 1 to 4.")
    assert summarize(output).frames == 4


@pytest.mark.parametrize("error", [KeyboardInterrupt(), SimulationError("It blew up.")])
def test_an_earlier_cache_outlives_a_run_that_simulates_nothing(studio, fail_at, error):
    Path("out.pc2").write_text("earlier")
    fail_at(2, error)
    assert studio.call(f"{DRAPE} -o out.pc2").status != 0
    assert Path("out.pc2").read_text() == "earlier"
