"""Passes that call a Warp function once for each element."""

from collections.abc import Callable
from typing import Any

import attrs
import warp as wp

from dgsim.gpu.launch.team import Team, meet, run_of, size_of

_OPTIONS = {
    "enable_backward": False,
    # Contraction changes rounding alike in every lane. Fast maths would also hide NaN from the checks.
    "cpu_compiler_flags": f"{wp.config.cpu_compiler_flags} -ffp-contract=fast -fno-signed-zeros"
    " -mprefer-vector-width=512",
}
ALL_PASSES: list["Pass"] = []


@attrs.frozen
class Pass:
    """A kernel of the form `kernel(team, first, last, arguments)`."""

    name: str
    kernel: wp.Kernel


def argument_type(function: wp.Function) -> Any:
    """The struct that `function` takes first."""
    return next(iter(function.input_types.values()))


def make_pass(body: Callable[..., None], function: wp.Function, module: wp.Module | None = None) -> Pass:
    """Compile `body` in the module of `function`, so that a scene compiles only the modules that it uses."""
    module = module or function.module
    wp.set_module_options(_OPTIONS, module=module)
    ALL_PASSES.append(Pass(function.key, wp.kernel(body, name=f"{function.key}_pass", module=module)))
    return ALL_PASSES[-1]


def each(function: wp.Function) -> Pass:
    """Call `function(arguments, worker, index)` for elements that write to no common place."""

    def body(team: Team, first: int, last: int, arguments: argument_type(function)) -> None:
        mine = run_of(team, wp.tid(), first, last)
        for turn in range(size_of(mine)):
            function(arguments, team.worker, mine[0] + turn * mine[2])
        meet(team)

    return make_pass(body, function)


def once(function: wp.Function) -> Pass:
    """Call `function(arguments)` on one thread."""

    def body(team: Team, first: int, last: int, arguments: argument_type(function)) -> None:
        if team.worker == 0 and wp.tid() == 0:
            function(arguments)
        meet(team)

    return make_pass(body, function)
