"""Wedges on a real scheduler and real workers, all on loopback."""

import contextlib
import csv
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from nodes.nucleus.cloth_scenes import flag
from PIL import Image

from dgsim import cmds
from dgsim.cli.wedges import cluster

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these send POSIX signals")

ROOT = Path(__file__).parents[2]
WEDGE = "wedge shot.dgs -o out --plugin trap.py --size 64x48"
# Gravity picks what befalls a variant. Each step that is solved is counted.
TRAP = """
import os, time
from pathlib import Path
from dgsim import cmds
from dgsim.base.errors import SimulationError, warn
from dgsim.graph import Node
from dgsim.solver.cast import Cast

class Trap(Node, type_name="trap"):
    "A plug-in needs one."

step = Cast.step

def trapped(*arguments):
    gravity = cmds.getAttr("nucleus1.gravity")
    steps = Path(f"steps{gravity:g}")
    steps.touch()
    print("Noise from a plug-in.", flush=True)
    if gravity == 13:
        warn("It may blow up.")
        raise SimulationError("It blew up.")
    if gravity == 66:
        os.kill(os.getpid(), 9)
    if gravity == 5 and steps.stat().st_size == 3 and not Path("held").exists():
        Path("pid").write_text(str(os.getpid()))
        Path("pid").rename("held")
        time.sleep(600)
    steps.write_text(steps.read_text() + ".")
    return step(*arguments)

Cast.step = trapped
"""


@pytest.fixture(autouse=True)
def _ctrl_c_is_heard():
    """A shell's background jobs ignore it, and so would all that they start."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


@pytest.fixture
def start(studio, monkeypatch):
    """Starts `python -m` with a line, in a group of its own as a shell would. None outlives the test."""
    cmds.file(new=True, force=True)
    flag()
    cmds.playbackOptions(minTime=1, maxTime=6)
    cmds.file("shot.dgs", save=True, force=True)
    Path("trap.py").write_text(TRAP)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.setenv("DGSIM_DEVICE", "cpu")
    started = []

    def start(line, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        command = [sys.executable, "-m", *line.split()]
        started.append(psutil.Popen(command, text=True, start_new_session=True, **streams))
        return started[-1]

    yield start
    for process in started:
        with contextlib.suppress(psutil.NoSuchProcess):
            for own in [*process.children(recursive=True), process]:
                own.kill()


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def held_child(command):
    wait_for(lambda: Path("held").exists() or command.poll() is not None)
    assert Path("held").exists(), command.communicate()
    return psutil.Process(int(Path("held").read_text()))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def ending(command):
    out, err = command.communicate(timeout=300)
    assert "Traceback" not in err, err
    return command.returncode, out, err


def assert_is_as_run_gives(studio, gravity):
    assert studio.call(f"run shot.dgs --set nucleus1.gravity={gravity} -o cloth.usdc").status == 0
    assert Path(f"out/shot_gravity={gravity}/cloth.usdc").read_bytes() == Path("cloth.usdc").read_bytes()
    assert Path(f"steps{gravity}").read_text() == "." * 5  # none was solved twice


def test_a_local_cluster_listens_on_loopback_and_outlives_a_killed_worker(studio, start):
    command = start(f"dgsim {WEDGE} --vary nucleus1.gravity=5 --json")
    child = held_child(command)
    family = [command, *command.children(recursive=True)]
    sockets = {own.pid: own.net_connections() for own in family}
    listening = {pid for pid, own in sockets.items() if any(it.status == psutil.CONN_LISTEN for it in own)}
    assert listening == {command.pid, child.ppid()}  # the scheduler and the nanny; the worker
    assert {it.laddr.ip for own in sockets.values() for it in own} == {"127.0.0.1"}
    child.parent().kill()
    status, out, _ = ending(command)
    (variant,) = json.loads(out)["variants"]
    assert (status, variant["status"], variant["frames"]) == (0, "resumed", 6)
    assert_is_as_run_gives(studio, 5)
    assert Image.open("out/sheet.png").width == 66
    wait_for(lambda: all(map(has_ended, family)))


@pytest.mark.slow
def test_ctrl_c_keeps_finished_work_and_a_rerun_goes_on(studio, start):
    line = f"dgsim {WEDGE} --vary nucleus1.gravity=1,5 --workers 1"
    with Path("told").open("w") as told:
        command = start(line, stderr=told)
    held_child(command)
    family = command.children(recursive=True)
    os.killpg(command.pid, signal.SIGINT)
    out, _ = command.communicate(timeout=300)
    assert (command.returncode, [row.split()[2] for row in out.splitlines()[1:3]]) == (
        130,
        ["done", "stopped"],
    )
    told = Path("told").read_text()
    assert "Stopped, with 1 of 2 finished." in told and "Traceback" not in told, told
    wait_for(lambda: all(map(has_ended, family)))
    status, out, _ = ending(start(f"{line} --json"))
    assert (status, [own["status"] for own in json.loads(out)["variants"]]) == (0, ["skipped", "resumed"])
    assert_is_as_run_gives(studio, 1)
    assert_is_as_run_gives(studio, 5)


@pytest.fixture
def farm(start):
    """A scheduler with one worker, both started as a farm would: its address and its process."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    near = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
    scheduler = start(f"dask scheduler {near} --port 0 --scheduler-file farm.json", **quiet)
    wait_for(lambda: Path("farm.json").exists() and Path("farm.json").read_text().strip().endswith("}"))
    address = json.loads(Path("farm.json").read_text())["address"]
    start(
        f"dask worker {address} {near} --nthreads 1 --no-nanny --name blade --local-directory dask", **quiet
    )
    return address, scheduler


@pytest.mark.slow
def test_on_a_farm_failures_stop_no_other_variant_and_a_killed_command_leaves_none_running(
    studio, start, farm
):
    address, _ = farm
    command = start(f"dgsim {WEDGE} --vary nucleus1.gravity=5 --scheduler {address}")
    child = held_child(command)
    command.kill()
    wait_for(lambda: has_ended(child))

    line = f"dgsim {WEDGE} --vary nucleus1.gravity=13,66,5 --scheduler {address} --threads 2"
    status, out, err = ending(start(line))
    with Path("out/table.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [(row["nucleus1.gravity"], row["status"], row["worker"]) for row in rows] == [
        ("13", "failed", "blade"),
        ("66", "crashed", "blade"),
        ("5", "resumed", "blade"),
    ]
    assert (status, rows[2]["hardware"]) == (1, "cpu × 2")
    assert "2 of 3 did not finish" in err
    assert "It blew up." in rows[0]["message"] and rows[0]["message"] in out
    assert rows[0]["warnings"] == "It may blow up." and "Warning: It may blow up." in err
    assert "signal 9" in rows[1]["message"]
    assert "Noise from a plug-in." in Path("out/shot_gravity=66/log.txt").read_text()
    assert_is_as_run_gives(studio, 5)
    assert Image.open("out/sheet.png").width == 3 * 66


@pytest.mark.slow
def test_a_lost_scheduler_stops_the_command_and_its_variants(start, farm):
    address, scheduler = farm
    command = start(f"dgsim {WEDGE} --vary nucleus1.gravity=5 --scheduler {address}")
    child = held_child(command)
    scheduler.kill()
    status, out, _ = ending(command)
    assert (status, out.splitlines()[1].split()) == (1, ["1", "5", "stopped"])
    wait_for(lambda: has_ended(child))


def test_ctrl_c_waits_for_a_cluster_that_is_starting():
    steps = []
    with pytest.raises(KeyboardInterrupt), cluster._ctrl_c_put_off():
        signal.raise_signal(signal.SIGINT)
        steps.append("started")
    assert steps == ["started"]


def test_an_address_with_no_scheduler_is_named(studio, start, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        result = studio.call(f"wedge shot.dgs -o out --scheduler {address}")
    assert result.status == 1
    assert f"--scheduler {address}: no Dask scheduler answers" in result.err


def test_the_slurm_recipe_makes_a_job_that_runs_one_variant_on_its_cores():
    """No job is submitted."""
    with runpy.run_path(str(ROOT / "examples/wedge_on_slurm.py"))["farm"](host="127.0.0.1") as farm:
        script, address = farm.job_script(), farm.scheduler_address
    assert {"#SBATCH --cpus-per-task=8", "export DGSIM_THREADS=8"} <= set(script.splitlines())
    assert f"distributed.cli.dask_worker {address} " in script
    assert "--nthreads 1 " in script
