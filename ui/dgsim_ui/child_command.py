"""Running a `dgsim` subcommand on a copy of the scene, in a process of its own."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, QTimer, Signal

from dgsim import DgsimError
from dgsim.graph import Graph, plugins
from dgsim.scene.archive import write_archive
from dgsim.scene.saving import scene_document

_GRACE_MS = 5000  # in which a stopped command may finish its files


class ChildCommand(QObject):
    said = Signal(str)  # a line of its standard error
    ended = Signal()  # once, however it ends
    _copied = Signal()

    def __init__(
        self,
        parent: QObject,
        graph: Graph,
        subcommand: str,
        options: Sequence[str],
        variables: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(parent)
        self.output = ""
        self.status: int | None = None  # None until it has exited by itself
        self.last_words = ""  # why it failed, if it did
        self._is_stopped = self._has_ended = False
        self._folder = tempfile.TemporaryDirectory(prefix="dgsim-", ignore_cleanup_errors=True)
        self._copy = Path(self._folder.name, "scene.dgs")
        loaded = [it.origin if it.origin.endswith(".py") else it.name for it in plugins.LOADED.values()]
        words = [subcommand, str(self._copy), *options, *(f"--plugin={name}" for name in loaded)]

        # It imports what this process does, and nothing that happens to lie in the working folder.
        environment = QProcessEnvironment.systemEnvironment()
        shared = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONIOENCODING": "utf-8"}
        for name, value in {**shared, **(variables or {})}.items():
            environment.insert(name, value)
        self._process = QProcess(self)
        self._process.setProgram(sys.executable)
        self._process.setArguments(["-P", "-m", "dgsim", *words])
        self._process.setProcessEnvironment(environment)
        self._process.setReadChannel(QProcess.ProcessChannel.StandardError)
        self._process.readyReadStandardError.connect(self._listen)
        self._process.finished.connect(self._finish)
        self._process.errorOccurred.connect(self._fail)
        self._copied.connect(self._start)
        # The document holds only immutable values, so the scene may be edited while it is written.
        self._writer = threading.Thread(target=self._write, args=[scene_document(graph)])
        self._writer.start()

    def yield_to_others(self) -> None:
        """Where the system allows, let it have only the time that nothing else wants."""

        def lower() -> None:
            if sys.platform != "win32":
                with contextlib.suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, self._process.processId(), 19)

        self._process.started.connect(lower)

    def stop(self) -> None:
        """As Ctrl-C does. `ended` follows."""
        self._is_stopped = True
        self._process.terminate()
        QTimer.singleShot(_GRACE_MS, self._process, self._process.kill)

    def abandon(self, grace_ms: int = 0) -> None:
        """End it now, without `ended`."""
        self._has_ended = self._is_stopped = True
        self._writer.join()
        self._process.terminate()
        if not self._process.waitForFinished(grace_ms):
            self._process.kill()
            self._process.waitForFinished()
        self._folder.cleanup()
        self.deleteLater()

    def _write(self, document: dict[str, Any]) -> None:
        try:
            write_archive(self._copy, document)
        except DgsimError as error:
            self.last_words = str(error)
        finally:
            self._copied.emit()

    def _start(self) -> None:
        if self._is_stopped or self.last_words:
            self._end()
        else:
            self._process.start()

    def _listen(self) -> None:
        while self._process.canReadLine():
            if line := bytes(self._process.readLine().data()).decode(errors="replace").strip():
                self.last_words = line.removeprefix("Error: ")
                self.said.emit(line)

    def _finish(self, status: int, how: QProcess.ExitStatus) -> None:
        self._listen()
        self.output = bytes(self._process.readAllStandardOutput().data()).decode(errors="replace")
        if how == QProcess.ExitStatus.NormalExit:
            self.status = status
        else:
            self.last_words = "Its process was ended, perhaps for lack of memory."
        self._end()

    def _fail(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.last_words = f"{sys.executable} did not start: {self._process.errorString()}."
            self._end()

    def _end(self) -> None:
        if not self._has_ended:
            self._has_ended = True
            self._folder.cleanup()
            self.ended.emit()
            self.deleteLater()
