"""Working out MEL's expressions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.cmds.mel.operators import operate
from dgsim.cmds.mel.values import Array, Vector, array_of, converted, is_true, type_of
from dgsim.cmds.mel.variables import Scopes, Slot
from dgsim.formats.mel import tree


class Evaluator:
    def __init__(self, scopes: Scopes, call: Callable[[str, list[Any]], Any]) -> None:
        self._scopes, self._call_by_name = scopes, call

    def __call__(self, expression: tree.Expression) -> Any:
        return _RULES[type(expression)](self, expression)

    def suited(self, expression: tree.Expression, kind: str) -> Any:
        """For a variable of the type `kind`. A command's one answer will do with or without an array."""
        value = self(expression)
        if not isinstance(expression, tree.Call) or value is None:
            return value
        if kind.endswith("[]"):
            return value if isinstance(value, Array | Vector) else array_of([value])
        return value.items[0] if isinstance(value, Array) and len(value.items) == 1 else value

    def integers(self, expressions: tuple[tree.Expression, ...]) -> list[int]:
        return [converted(self(expression), "int") for expression in expressions]

    def _variable(self, variable: tree.Variable) -> Any:
        slot = self._scopes[variable.name]
        if variable.indices or variable.component:
            return slot.get(self.integers(variable.indices), variable.component)
        return slot.value

    def _rows(self, literal: tree.Rows) -> Any:
        rows = [[converted(self(item), "float") for item in row] for row in literal.rows]
        return Vector(*rows[0]) if len(rows) == 1 and len(rows[0]) == 3 else np.array(rows)

    def _call(self, call: tree.Call) -> Any:
        if call.name not in ("catch", "catchQuiet"):
            return self._call_by_name(call.name, [self(argument) for argument in call.arguments])
        if len(call.arguments) != 1:
            raise DgsimError(f"{call.name} takes one expression; write it as {call.name}(`command`).")
        try:
            self(call.arguments[0])
        except DgsimError as error:
            if call.name == "catch":
                warn(f"Caught: {error}")
            return 1
        return 0

    def _unary(self, unary: tree.Unary) -> Any:
        if unary.operator == "-":
            return operate("*", self(unary.operand), -1)
        if unary.operator == "!":
            return int(not is_true(self(unary.operand)))
        return converted(self.suited(unary.operand, unary.operator), unary.operator)

    def _chain(self, chain: tree.Chain) -> Any:
        value = self(chain.first)
        for sign, operand in chain.rest:
            if sign == "&&":
                value = int(is_true(value) and is_true(self(operand)))
            elif sign == "||":
                value = int(is_true(value) or is_true(self(operand)))
            else:
                value = operate(sign, value, self(operand))
        return value

    def _choice(self, choice: tree.Choice) -> Any:
        return self(choice.chosen if is_true(self(choice.condition)) else choice.otherwise)

    def _assignment(self, assignment: tree.Assignment) -> Any:
        target = assignment.target
        if not (assignment.operator or self._scopes.find(target.name)):
            return self._first_assignment(target, self(assignment.value))
        slot, indices = self._scopes[target.name], self.integers(target.indices)
        value = self.suited(assignment.value, type_of(slot.get(indices, target.component)))
        old = slot.get(indices, target.component)
        slot.set(
            indices,
            target.component,
            operate(assignment.operator, old, value) if assignment.operator else value,
        )
        return old if assignment.gives_old else slot.get(indices, target.component)

    def _first_assignment(self, target: tree.Variable, value: Any) -> Any:
        """It declares the variable. A command that found nothing is taken to list names."""
        kind = type_of(value).replace("nothing", "string" if target.indices else "string[]")
        if target.indices or target.component:
            slot = Slot(Array(array_of([value]).kind) if target.indices else converted(None, "vector"))
            slot.set(self.integers(target.indices), target.component, value)
        else:
            slot = Slot(converted(value, kind))
        self._scopes.add(target.name, slot)
        return value


_RULES: dict[type, Callable[[Evaluator, Any], Any]] = {
    tree.Literal: lambda _, literal: literal.value,
    tree.ArrayOf: lambda evaluate, literal: array_of([evaluate(item) for item in literal.items]),
    tree.Variable: Evaluator._variable,
    tree.Rows: Evaluator._rows,
    tree.Call: Evaluator._call,
    tree.Unary: Evaluator._unary,
    tree.Chain: Evaluator._chain,
    tree.Choice: Evaluator._choice,
    tree.Assignment: Evaluator._assignment,
}
