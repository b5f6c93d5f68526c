"""Transactions, undo and redo."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

# A setter, what it acts on, the old value and the new one. Setters check nothing and cannot fail.
Change = tuple[Callable[[Any, Any], None], Any, Any, Any]


class History:
    def __init__(self) -> None:
        self.open_changes: list[Change] = []
        self.done: list[list[Change]] = []
        self.undone: list[list[Change]] = []
        self.chunks: list[int] = []  # how many steps were done when each open one began

    def apply(self, setter: Callable[[Any, Any], None], target: Any, old: Any, new: Any) -> None:
        self.open_changes.append((setter, target, old, new))
        setter(target, new)

    def roll_back(self, count: int) -> None:
        """Take back all but the first `count` open changes."""
        while len(self.open_changes) > count:
            setter, target, old, _ = self.open_changes.pop()
            setter(target, old)

    def commit(self) -> None:
        if self.open_changes:
            self.done.append(self.open_changes)
            self.open_changes = []
            self.undone.clear()

    def open_chunk(self) -> None:
        self.chunks.append(len(self.done))

    def close_chunk(self) -> None:
        first = self.chunks.pop() if self.chunks else len(self.done)
        if len(self.done) > first + 1:
            self.done[first:] = [[change for step in self.done[first:] for change in step]]

    def undo(self) -> bool:
        if not self.done:
            return False
        self.undone.append(self.done.pop())
        for setter, target, old, _ in reversed(self.undone[-1]):
            setter(target, old)
        return True

    def redo(self) -> bool:
        if not self.undone:
            return False
        self.done.append(self.undone.pop())
        for setter, target, _, new in self.done[-1]:
            setter(target, new)
        return True
