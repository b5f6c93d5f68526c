"""Running the statements of one script, or of one call of a procedure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from dgsim.base.errors import DgsimError
from dgsim.cmds.mel.evaluator import Evaluator
from dgsim.cmds.mel.operators import operate
from dgsim.cmds.mel.values import Array, converted, is_true, type_of
from dgsim.cmds.mel.variables import Scopes, Slot, new_slot
from dgsim.formats.mel import MelError, tree

Exit = tree.Jump | None  # the `break`, `continue` or `return` that is under way


class Runner:
    def __init__(
        self,
        source: str,
        scopes: Scopes,
        global_slots: dict[str, Slot],
        call: Callable[[str, list[Any]], Any],
    ) -> None:
        self.source, self.line = source, 0
        self.result: Any = None  # of the last statement, or of `return`
        self._scopes, self._globals = scopes, global_slots
        self._evaluate = Evaluator(scopes, call)

    def run(self, statements: Sequence[tree.Statement]) -> Exit:
        try:
            return self._sequence(statements)
        except MelError as error:
            error.lines.setdefault(self.source, self.line)
            raise
        except DgsimError as error:
            raise MelError(self.source, self.line, error) from None
        except RecursionError:
            raise MelError(self.source, self.line, "this is nested too deeply; split it up.") from None

    def _sequence(self, statements: Sequence[tree.Statement]) -> Exit:
        for statement in statements:
            self.line = statement.line
            if jump := _RULES[type(statement)](self, statement):
                return jump
        return None

    def _inner(self, statement: tree.Statement) -> Exit:
        return self._sequence((statement,))

    def _evaluation(self, statement: tree.Evaluation) -> None:
        self.result = self._evaluate(statement.expression)

    def _block(self, block: tree.Block) -> Exit:
        with self._scopes.block():
            return self._sequence(block.body)

    def _declaration(self, declaration: tree.Declaration) -> None:
        for declared in declaration.variables:
            name, kind = declared.name, declared.type
            slot = new_slot(kind, self._evaluate.integers(declared.sizes))
            if declaration.is_global:
                slot = self._globals.setdefault(name, slot)
                if type_of(slot.value) != kind:
                    raise DgsimError(f"the global {name} is a {type_of(slot.value)}; use another name.")
            if declared.value:
                slot.set((), "", self._evaluate.suited(declared.value, kind))
            self._scopes.add(name, slot)
            self.result = slot.value if declared.value else None

    def _branches(self, branches: tree.Branches) -> Exit:
        for test, body in branches.tests:
            self.line = test.line
            if is_true(self._evaluate(test.expression)):
                return self._inner(body)
        return self._inner(branches.otherwise) if branches.otherwise else None

    def _loop(self, loop: tree.Loop) -> Exit:
        for expression in loop.start:
            self._evaluate(expression)
        tests = loop.tests_first
        while not (tests and loop.condition) or is_true(self._evaluate(loop.condition)):
            if (jump := self._inner(loop.body)) and jump.keyword != "continue":
                return jump if jump.keyword == "return" else None
            self.line, tests = loop.line, True
            for expression in loop.step:
                self._evaluate(expression)
        return None

    def _each(self, each: tree.Each) -> Exit:
        array = self._evaluate.suited(each.array, "string[]")
        if array is None:
            return None
        if not isinstance(array, Array):
            raise DgsimError(f"`for ({each.name} in ...)` is given a {type_of(array)}; give an array.")
        slot = self._scopes.find(each.name)
        # Scripts reuse a loop's variable at the top level, for arrays of any type.
        if not slot or type_of(slot.value) != array.kind:
            slot = self._scopes.add(each.name, Slot(converted(None, array.kind)))
        for slot.value in list(array.items):
            if (jump := self._inner(each.body)) and jump.keyword != "continue":
                return jump if jump.keyword == "return" else None
        return None

    def _switch(self, switch: tree.Switch) -> Exit:
        value = self._evaluate(switch.value)
        cases = (at for label, at in switch.labels if label and operate("==", value, self._evaluate(label)))
        default = next((at for label, at in switch.labels if label is None), len(switch.body))
        with self._scopes.block():
            jump = self._sequence(switch.body[next(cases, default) :])
        return None if jump and jump.keyword == "break" else jump

    def _jump(self, jump: tree.Jump) -> Exit:
        self.result = self._evaluate(jump.value) if jump.value else None
        return jump


_RULES: dict[type, Callable[[Runner, Any], Exit]] = {
    tree.Evaluation: Runner._evaluation,
    tree.Block: Runner._block,
    tree.Declaration: Runner._declaration,
    tree.Branches: Runner._branches,
    tree.Loop: Runner._loop,
    tree.Each: Runner._each,
    tree.Switch: Runner._switch,
    tree.Jump: Runner._jump,
    tree.Procedure: lambda runner, procedure: None,  # defined before its script starts
}
