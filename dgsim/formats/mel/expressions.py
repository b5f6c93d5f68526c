"""Parsing MEL's expressions, and the arguments of its commands."""

from __future__ import annotations

import math
import re

from dgsim.formats.mel import tree
from dgsim.formats.mel.scanner import Scanner
from dgsim.formats.mel.tree import Expression, Literal

TYPES = ("int", "float", "string", "vector", "matrix")
TRUTHS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}
NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
VARIABLE = re.compile(r"\$\w+")
NUMBER = re.compile(r"0[xX][0-9a-fA-F]+|(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?", re.ASCII)
_SIGNED = re.compile(rf"([-+]?)({NUMBER.pattern})", re.ASCII)
_CAST = re.compile(rf"\(\s*(?:{'|'.join(TYPES)})\s*\)")
_OPERATOR = re.compile(r"\|\||&&|[=!<>]=|<(?!<)|>(?!>)|[-+*/%^](?!=)")
_ASSIGNING = re.compile(r"[-+*/%^]?=(?!=)")
_COUNTING = re.compile(r"\+\+|--")
_COMPONENT = re.compile(r"\.[xyz]\b")
_RANKS = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%", "^"))
_RANK = {operator: rank for rank, operators in enumerate(_RANKS) for operator in operators}
_JOINED_FLAG = re.compile(r"-[eq](?=-[A-Za-z])")  # Maya itself writes `setAttr -e-keyable true`
# It stops at a subscript that has a variable, as in `sheet.vtx[$i]`.
_WORD = re.compile(r"""(?:[^\s\x00\x1a;,`"'(){}$\[/=<>]|/(?![/*])|\[[^\]\[$;\n]*\])++""")


def expression(text: Scanner) -> Expression:
    with text.nested():
        left = _chain(text, 0)
        if text.takes("?"):
            chosen = expression(text)
            text.expect(":")
            return tree.Choice(left, chosen, expression(text))
        if operator := text.read(_ASSIGNING):
            return tree.Assignment(_target(text, left), operator[:-1], expression(text))
        return left


def listed(text: Scanner, closing: str) -> tuple[Expression, ...]:
    """Expressions with commas between them, and then the `closing` mark."""
    items = [] if text.sees(closing) else [expression(text)]
    while text.takes(","):
        items.append(expression(text))
    text.expect(closing)
    return tuple(items)


def command(text: Scanner, closing: str = ";") -> tree.Call:
    """`name(a, b)` or `name a b`. The second may start with brackets too: `setAttr ($a + ".tx") 1`."""
    if not (name := text.read(NAME)):
        raise text.unexpected("a command's name")
    arguments: list[Expression] = []
    with text.nested():
        if not text.peek(_CAST) and text.takes("("):
            arguments += listed(text, ")")
            if len(arguments) != 1:
                return tree.Call(name, tuple(arguments))
        while not (text.is_done or text.sees((";", closing, "}", ")"))):
            arguments.append(_argument(text))
    return tree.Call(name, tuple(arguments))


def _argument(text: Scanner) -> Expression:
    if text.sees(("-$", "-(")) or text.peek(_CAST):
        return _unary(text)
    if text.sees(('"', "(", "{", "<<", "`")):
        return _primary(text)
    if text.sees("$"):
        return _variable(text)
    if not (word := text.read(_JOINED_FLAG) or text.read(_WORD)):
        raise text.unexpected("an argument or ';'")
    if text.sees("[") and text.at == text.last_end:
        return _subscripted(text, word)
    if number := _SIGNED.fullmatch(word):
        return Literal(_number(text, number[2]) * (-1 if number[1] == "-" else 1))
    return Literal(TRUTHS.get(word, word))


def _subscripted(text: Scanner, word: str) -> Expression:
    parts: list[Expression] = []
    while text.at == text.last_end and text.takes("["):
        parts += [Literal("["), expression(text)]
        if text.takes(":"):
            parts += [Literal(":"), expression(text)]
        text.expect("]")
        parts.append(Literal("]" + (text.read(_WORD) if text.at == text.last_end else "")))
    return tree.Chain(Literal(word), tuple(("+", part) for part in parts))


def _chain(text: Scanner, lowest: int) -> Expression:
    first, rest = _unary(text), []
    while (operator := text.peek(_OPERATOR)) and _RANK[operator] >= lowest:
        text.expect(operator)
        with text.nested():
            rest.append((operator, _chain(text, _RANK[operator] + 1)))
    return tree.Chain(first, tuple(rest)) if rest else first


def _unary(text: Scanner) -> Expression:
    if counting := text.read(_COUNTING):
        return tree.Assignment(_variable(text), counting[0], Literal(1))
    operator = text.read(_CAST).strip("() \t\n") or next(filter(text.takes, "-+!"), "")
    if operator:
        with text.nested():
            return _unary(text) if operator == "+" else tree.Unary(operator, _unary(text))
    operand = _primary(text)
    if isinstance(operand, tree.Variable) and (counting := text.read(_COUNTING)):
        return tree.Assignment(operand, counting[0], Literal(1), gives_old=True)
    return operand


def _primary(text: Scanner) -> Expression:
    if text.sees("$"):
        return _variable(text)
    if text.sees('"'):
        return Literal(text.string())
    if number := text.read(NUMBER):
        return Literal(_number(text, number))
    if text.takes("{"):
        return tree.ArrayOf(listed(text, "}"))
    if text.takes("<<"):
        return _rows(text)
    if text.takes("("):
        inner = expression(text)
        text.expect(")")
        return inner
    if text.takes("`"):
        inner = command(text, "`")
        text.expect("`")
        return inner
    if not (name := text.read(NAME)):
        raise text.unexpected("a value")
    if name in TRUTHS:
        return Literal(TRUTHS[name])
    if not text.takes("("):
        raise text.error(f"'{name}' is no value; put text in quotes, and a command in backquotes.")
    arguments = listed(text, ")")
    if name in TYPES and len(arguments) == 1:
        return tree.Unary(name, arguments[0])
    return tree.Call(name, arguments)


def _variable(text: Scanner) -> tree.Variable:
    if not (name := text.read(VARIABLE)):
        raise text.unexpected("a variable")
    indices = []
    while text.takes("["):
        indices.append(expression(text))
        text.expect("]")
    component = text.read(_COMPONENT) if text.at == text.last_end else ""
    return tree.Variable(name, tuple(indices), component[1:])


def _target(text: Scanner, left: Expression) -> tree.Variable:
    if not isinstance(left, tree.Variable):
        raise text.error("only a variable can be assigned to; use == to compare.")
    return left


def _rows(text: Scanner) -> tree.Rows:
    rows = [[expression(text)]]
    while not text.takes(">>"):
        if text.takes(";"):
            rows.append([])
        elif not text.takes(","):
            raise text.unexpected("',' or '>>'")
        rows[-1].append(expression(text))
    if len(set(map(len, rows))) > 1:
        raise text.error("the rows of this matrix differ in length; make them equal.")
    return tree.Rows(tuple(map(tuple, rows)))


def _number(text: Scanner, digits: str) -> int | float:
    is_hexadecimal = digits[:2] in ("0x", "0X")
    if len(digits) < 19 and (is_hexadecimal or digits.isdigit()):
        return int(digits, 16 if is_hexadecimal else 10)
    if is_hexadecimal or math.isinf(float(digits)):
        raise text.error(f"the number {digits[:20]} is too large; correct it.")
    return float(digits)
