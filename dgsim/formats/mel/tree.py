"""The parts of a MEL script. Chains of operators and of `else if` are flat, so length adds no depth."""

from __future__ import annotations

import attrs


class Expression:
    pass


@attrs.frozen
class Literal(Expression):
    value: bool | int | float | str  # `on`, `yes` and `true` stay apart from 1, which helps to read flags


@attrs.frozen
class Variable(Expression):
    name: str
    indices: tuple[Expression, ...] = ()
    component: str = ""  # x, y or z


@attrs.frozen
class ArrayOf(Expression):
    items: tuple[Expression, ...]


@attrs.frozen
class Rows(Expression):
    """`<<1, 2, 3>>` or `<<1, 2; 3, 4>>`."""

    rows: tuple[tuple[Expression, ...], ...]


@attrs.frozen
class Call(Expression):
    name: str
    arguments: tuple[Expression, ...]


@attrs.frozen
class Unary(Expression):
    operator: str  # -, !, or the type of a cast
    operand: Expression


@attrs.frozen
class Chain(Expression):
    """Operators to apply from left to right."""

    first: Expression
    rest: tuple[tuple[str, Expression], ...]


@attrs.frozen
class Choice(Expression):
    condition: Expression
    chosen: Expression
    otherwise: Expression


@attrs.frozen
class Assignment(Expression):
    target: Variable
    operator: str  # empty for a plain `=`
    value: Expression
    gives_old: bool = False  # as `$i++` does


@attrs.frozen
class Statement:
    line: int


@attrs.frozen
class Evaluation(Statement):
    expression: Expression


@attrs.frozen
class Block(Statement):
    body: tuple[Statement, ...]


@attrs.frozen
class Declared:
    name: str
    type: str  # such as "int" or "string[]"
    sizes: tuple[Expression, ...] = ()
    value: Expression | None = None


@attrs.frozen
class Declaration(Statement):
    variables: tuple[Declared, ...]
    is_global: bool


@attrs.frozen
class Branches(Statement):
    tests: tuple[tuple[Evaluation, Statement], ...]
    otherwise: Statement | None


@attrs.frozen
class Loop(Statement):
    """`for`, `while` and `do`."""

    body: Statement
    condition: Expression | None
    start: tuple[Expression, ...] = ()
    step: tuple[Expression, ...] = ()
    tests_first: bool = True


@attrs.frozen
class Each(Statement):
    name: str
    array: Expression
    body: Statement


@attrs.frozen
class Switch(Statement):
    value: Expression
    labels: tuple[tuple[Expression | None, int], ...]  # None for `default`, and the place in the body
    body: tuple[Statement, ...]


@attrs.frozen
class Jump(Statement):
    keyword: str  # break, continue or return
    value: Expression | None = None


@attrs.frozen
class Procedure(Statement):
    name: str
    returns: str  # empty for nothing
    parameters: tuple[Declared, ...]
    body: Block
    is_global: bool


@attrs.frozen
class Script:
    source: str  # its file, for messages
    body: tuple[Statement, ...]
    procedures: tuple[Procedure, ...]
