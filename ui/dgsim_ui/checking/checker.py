"""Running `dgsim check` on the scene, and holding its report."""

from __future__ import annotations

import json
from typing import Any

from PySide6.QtCore import QObject, Signal

from dgsim.graph import Node
from dgsim.nodes.nucleus import Deformable
from dgsim_ui.child_command import ChildCommand
from dgsim_ui.session import Changes
from dgsim_ui.window import Editor


class Checker(QObject):
    changed = Signal()
    found_faults = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.report: dict[str, Any] | None = None  # as `cmds.checkScene` returns it
        self.failure = ""  # why there is none
        self.nodes: dict[str, Node] = {}  # by the names that they had when they were checked
        self.is_stale = False  # the scene has been edited since
        self._session = editor.session
        self._child: ChildCommand | None = None
        self._checked: object = None  # the graph
        self._revision = 0
        editor.player.playing_changed.connect(self._check_on_first_play)
        editor.session.changed.connect(self._follow)
        editor.closed.connect(self._abandon)

    @property
    def is_running(self) -> bool:
        return self._child is not None

    def start(self, *, is_timed: bool = True) -> None:
        """Untimed, it leaves the cores to the player, whose frames then tell the time."""
        self._abandon()
        self._session.announce()
        graph = self._checked = self._session.graph
        self._revision, self.is_stale = graph.revision, False
        self.report, self.failure, self.nodes = None, "", {str(node): node for node in graph.nodes}
        options, variables = ([], {}) if is_timed else (["--timed-frames=0"], {"DGSIM_THREADS": "1"})
        self._child = ChildCommand(self, graph, "check", ["--json", *options], variables)
        if not is_timed:
            self._child.yield_to_others()
        self._child.ended.connect(self._take_report)
        self.changed.emit()

    def _check_on_first_play(self, is_playing: bool) -> None:
        graph = self._session.graph
        if (
            is_playing
            and graph is not self._checked
            and any(isinstance(it, Deformable) for it in graph.nodes)
        ):
            self.start(is_timed=False)

    def _follow(self, changes: Changes) -> None:
        graph = self._session.graph
        if changes.is_new_scene:
            self._abandon()
            self.report, self.failure, self.nodes, self.is_stale, self._checked = None, "", {}, False, None
            self.changed.emit()
        elif graph is self._checked and not self.is_stale and graph.revision != self._revision:
            self.is_stale = True
            self.changed.emit()

    def _take_report(self) -> None:
        child, self._child = self._child, None
        assert child
        try:
            # A plug-in may have printed something first.
            self.report = json.loads(child.output[child.output.rfind('{\n  "findings"') :])
        except ValueError:
            self.failure = f"The scene could not be checked. {child.last_words}"
            self._session.tell(self.failure, "error")
        self.changed.emit()
        if self.report and self.report["findings"]:
            self.found_faults.emit()

    def _abandon(self) -> None:
        if self._child:
            self._child.abandon()
            self._child = None
