"""Maya's editing commands at random on a shot's nodes. It must still save, open, and undo to its bytes."""

import contextlib
import functools
import random
import tempfile

from stress.extremes import outputs
from stress.features import FEATURES, build
from stress.watching import outcome

from dgsim import DgsimError, cmds
from dgsim.cmds import mel

MOST_SECONDS = 60
EDITS = (
    *("delete {}", "duplicate {}", "duplicate -ic {}", "group {} {}", "ungroup {}", "parent {} {}"),
    *("parent -w {}", "parent -s -r {} {}", "rename {} other", "hide {}", "sets {} {}", "xform -cp {}"),
    *("move -r 0 0.1 0 {}", "rotate -r 0 30 0 {}", "scale -1 1 1 {}", "scale 0 1 1 {}", "delete -ch {}"),
    *("makeIdentity -a true {}", "cutKey {}", "setKeyframe {}", "select {}; nClothCreate", "listHistory {}"),
)


def _seen():
    cmds.currentTime(1)  # what was set on a keyed plug lasts only until the time changes
    cmds.currentTime(2)
    return sorted(values.tobytes() for values in outputs())


def check_edits(seed):
    chance, done = random.Random(seed), []

    def attempt(action):
        result, message = outcome(action)
        assert result != "FAULT", f"{message} after {done}"
        return result == "ok"

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        build(*chance.sample(sorted(FEATURES), 3))
        before = _seen()
        cmds.undoInfo(openChunk=True)
        cmds.createNode("transform")  # so that there is something to undo
        for _ in range(12):
            nodes = cmds.ls(long=True, dag=chance.random() < 0.7)
            done.append(chance.choice(EDITS).format(*(f'"{chance.choice(nodes)}"' for _ in range(2))))
            attempt(functools.partial(mel.eval, done[-1]))
        cmds.undoInfo(closeChunk=True)
        edited = attempt(_seen) and _seen()
        path = cmds.file("shot.dgs", save=True)
        cmds.undo()
        assert _seen() == before, f"undoing {done} gives other bytes"
        try:
            cmds.file(path, open=True, force=True)
        except DgsimError as error:
            raise AssertionError(f"{error} after {done}") from None
        assert (attempt(_seen) and _seen()) == edited, f"it differs once it is opened, after {done}"


def cases():
    return {f"seed.{seed}": functools.partial(check_edits, seed) for seed in range(100)}
