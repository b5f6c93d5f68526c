"""MEL's functions of arrays. Each of `stringArray…` also exists as `intArray…` and `floatArray…`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dgsim.cmds.mel.functions import Value
from dgsim.cmds.mel.values import Array, check_size, converted, text_of


def _size(value: Value) -> int:
    return len(value.items if isinstance(value, Array) else converted(value, "string"))


def _clear(array: Array) -> int:
    array.items.clear()
    return 0


def _sort(array: Array) -> Array:
    return Array(array.kind, sorted(array.items))


def _items(value: Any, kind: str) -> list[Any]:
    return converted(value, f"{kind}[]").items


def _append(array: Array, more: Value, count: int) -> None:
    array.items = _catenate(array, Array(array.kind, _items(more, array.kind)[: max(count, 0)])).items


def _catenate(first: Value, second: Value) -> Array:
    kind = first.kind if isinstance(first, Array) else "string"
    check_size(_size(first) + _size(second))
    return Array(kind, _items(first, kind) + _items(second, kind))


def _count(item: Value, array: Value) -> int:
    return array.items.count(converted(item, array.kind)) if isinstance(array, Array) else 0


def _contains(item: Value, array: Value) -> bool:
    return _count(item, array) > 0


def _find(item: Value, start: int, array: Array) -> int:
    item, start = converted(item, array.kind), max(start, 0)
    return array.items.index(item, start) if item in array.items[start:] else -1


def _remove(unwanted: Value, array: Array) -> Array:
    items = set(_items(unwanted, array.kind))
    return Array(array.kind, [item for item in array.items if item not in items])


def _remove_exact(unwanted: Value, array: Array) -> Array:
    """Each only as often as it is listed."""
    items = list(array.items)
    for item in _items(unwanted, array.kind):
        if item in items:
            items.remove(item)
    return Array(array.kind, items)


def _remove_duplicates(array: Array) -> Array:
    return Array(array.kind, list(dict.fromkeys(array.items)))


def _insert_at(index: int, array: Array, item: Value) -> bool:
    if index >= 0:
        array.items.insert(index, converted(item, array.kind))
    return index >= 0


def _remove_at(index: int, array: Array) -> bool:
    if is_there := 0 <= index < len(array.items):
        del array.items[index]
    return is_there


def _to_string(array: list[str], separator: str) -> str:
    check_size(sum(map(len, array)) + len(array) * len(separator))
    return separator.join(map(text_of, array))


_OF_EACH_TYPE: dict[str, Callable[..., Any]] = {
    "Catenate": _catenate,
    "Contains": _contains,
    "Count": _count,
    "Find": _find,
    "InsertAtIndex": _insert_at,
    "Remove": _remove,
    "RemoveAtIndex": _remove_at,
    "RemoveDuplicates": _remove_duplicates,
    "RemoveExact": _remove_exact,
    "ToString": _to_string,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {"size": _size, "clear": _clear, "sort": _sort}
FUNCTIONS |= {"appendStringArray": _append}
FUNCTIONS |= {
    f"{kind}Array{name}": function
    for kind in ("string", "int", "float")
    for name, function in _OF_EACH_TYPE.items()
}
