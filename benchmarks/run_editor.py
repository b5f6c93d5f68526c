"""One run of the editor for `benchmarks.editor`, which prints milliseconds and what they are of, as JSON."""

from __future__ import annotations

import functools
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

import dgsim
from dgsim import cmds
from dgsim_ui import documents, theme, viewport
from dgsim_ui.app import build_editor, show_window, warm_up
from dgsim_ui.window import Editor

Figure = tuple[float, str]
OWN_SHARE = "Our own share of a cached frame"
_PULSE_MS = 5


def run_until(is_done: Callable[[], bool], editor: Editor) -> Figure:
    """The longest time for which the event loop did not turn, and what the solver was doing."""
    loop, pulse = QEventLoop(), QTimer(interval=_PULSE_MS, timerType=Qt.TimerType.PreciseTimer)
    last, gaps = time.perf_counter(), list[Figure]()

    def beat() -> None:
        nonlocal last
        now = time.perf_counter()
        gaps.append((1000 * (now - last), editor.player.activity))
        last = now
        if is_done():
            loop.quit()

    pulse.timeout.connect(beat)
    pulse.start()
    loop.exec()
    return max(gaps)


def idle(editor: Editor, seconds: float) -> Figure:
    end = time.perf_counter() + seconds
    return run_until(lambda: time.perf_counter() > end, editor)


def until_drawn(act: Callable[[], object], editor: Editor) -> float:
    idle(editor, 0.15)
    began = time.perf_counter()
    act()
    QApplication.processEvents()
    QApplication.sendPostedEvents()  # the painting that the first turn asked for
    return 1000 * (time.perf_counter() - began)


def time_docks(editor: Editor) -> Figure:
    times = [
        (until_drawn(functools.partial(editor.show_panel, title), editor), title)
        for title in editor.panel_titles
    ]
    editor.action("Windows/Reset Layout").trigger()
    return max(times)


def time_nodes(editor: Editor) -> tuple[Figure, Figure]:
    """Until the first rows are drawn, and until those that are out of sight are built too."""
    firsts, wholes, session = [], [], editor.session
    panel = editor.panel("Attribute Editor")
    for kind in dgsim.node_types():
        if not (kind.abstract or kind.singleton):
            node = session.graph.node(session.run("createNode", kind.type_name, skipSelect=True))
            first = until_drawn(functools.partial(session.inspect_requested.emit, node), editor)
            began = time.perf_counter()
            run_until(lambda: panel.page.is_built, editor)
            firsts.append((first, kind.type_name))
            wholes.append((first + 1000 * (time.perf_counter() - began), kind.type_name))
            session.run("undo")
    return max(firsts), max(wholes)


def play(editor: Editor) -> Figure:
    editor.player.rewind()
    idle(editor, 0.5)
    editor.player.play()
    return run_until(lambda: not editor.player.is_playing, editor)


def time_cached_play(editor: Editor) -> dict[str, Figure]:
    """Only frames that are drawn count. Composing is OpenGL's putting its picture on the screen."""
    view, graph, loop = viewport.of(editor), editor.session.graph, QEventLoop()
    canvas = view.canvas
    drawn, marks = set[float](), list[float]()
    editor.player.rewind()
    idle(editor, 2)
    canvas.frameSwapped.connect(lambda: drawn.add(view.display.last_contents.drawn[0].frame))
    for signal in (canvas.aboutToCompose, canvas.frameSwapped):
        signal.connect(lambda: marks.append(time.thread_time()))
    began, worked = time.perf_counter(), time.thread_time()
    editor.player.play()
    editor.player.playing_changed.connect(loop.quit)
    loop.exec()
    seconds, work = time.perf_counter() - began, time.thread_time() - worked
    frames = len(drawn - {graph.settings.min_time})
    composing = sum(end - start for start, end in zip(marks[::2], marks[1::2], strict=False))
    return {
        "A cached frame": (1000 * seconds / frames, f"{frames / seconds:.1f} frames/s"),
        OWN_SHARE: (1000 * (work - composing) / frames, f"{1000 * work / frames:.1f} with composing"),
    }


def main(launched: float, scene: Path, frames: int, folder: str) -> dict[str, Figure]:
    application = QApplication([])
    theme.apply(application)
    editor = build_editor(QSettings(f"{tempfile.mkdtemp(dir=folder)}/editor.ini", QSettings.Format.IniFormat))
    show_window(editor)
    figures = {"Window up": (1000 * (time.time() - launched), "from the start of Python")}
    viewport.of(editor).open_canvas()
    run_until(viewport.of(editor).canvas.isValid, editor)
    figures["Viewport up"] = 1000 * (time.time() - launched), "from the start of Python"
    warm_up(editor)
    figures["Longest stall while warming up"] = idle(editor, 5)
    session, editor.player.is_looping = editor.session, False
    opening = functools.partial(documents.document_of(editor).open, scene)
    figures["Opening the scene"] = until_drawn(opening, editor), scene.name
    session.run("playbackOptions", maxTime=session.graph.settings.min_time + frames)
    session.run("select", *cmds.ls(type="nCloth"))
    figures["Longest stall while kernels compile and the scene simulates"] = play(editor)

    figures |= time_cached_play(editor)
    figures["Slowest dock to open"] = time_docks(editor)
    figures["Slowest node's attributes to open"], figures["Slowest to build all its open rows"] = time_nodes(
        editor
    )
    editor.close_guards.clear()
    editor.close()
    return figures


if __name__ == "__main__":
    print(json.dumps(main(float(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4])))
