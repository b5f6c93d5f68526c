"""Passes that take the elements of a list one at a time, for work that branches too much for vectors."""

import warp as wp

from dgsim.gpu.launch.passes import Pass, argument_type, make_pass
from dgsim.gpu.launch.tables import LANES, Table, part_length
from dgsim.gpu.launch.team import Team, all_of, meet, size_of


@wp.func
def cell(table: Table, slot: int, column: int) -> float:
    return table.data[(slot // LANES * table.columns + column) * LANES + slot % LANES]


def each_listed(function: wp.Function) -> Pass:
    """Call `function(arguments, worker, slot)` for each element of the list `arguments.table`."""

    def body(team: Team, first: int, last: int, p: argument_type(function)) -> None:
        mine = all_of(team, wp.tid(), 0, part_length(p.table, team.worker))
        for turn in range(size_of(mine)):
            function(p, team.worker, team.worker * p.table.capacity + mine[0] + turn * mine[2])
        meet(team)

    return make_pass(body, function)
