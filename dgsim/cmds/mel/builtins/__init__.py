"""MEL's own functions, by name. Each module has a table of them."""

from collections.abc import Callable
from typing import Any

from dgsim.cmds.mel.builtins import arrays, files, maths, messages, names, strings

BUILTINS: dict[str, Callable[..., Any]] = {
    name: function
    for module in (arrays, files, maths, messages, names, strings)
    for name, function in module.FUNCTIONS.items()
}
