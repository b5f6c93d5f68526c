"""What each node's computes have cost, when they last ran, and which of them failed."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from dgsim.graph.flow import CLEAN

if TYPE_CHECKING:
    from dgsim.graph.node import Node
    from dgsim.graph.plug import Plug


@attrs.define
class Cost:
    """Of a node's own computes, without those of what they pull."""

    seconds: float = 0.0
    count: int = 0
    latest: float = 0.0  # s: the last compute of each output, added up


@attrs.frozen
class Failure:
    message: str
    time: float


class Meter:
    """A graph's record of its evaluation, in scratch contexts too. It is neither saved nor undone."""

    def __init__(self) -> None:
        # The last failure of each plug at which one began. It may have been put right since.
        self.failures: dict[Plug, Failure] = {}
        self._costs: dict[Node, dict[Plug, Cost]] = {}
        self._computed_for: dict[Plug, tuple[int, float]] = {}  # a revision, and the scene's time
        self._pulled = 0.0  # s spent so far in the computes that the running one has called for
        self._rising: BaseException | None = None

    def cost(self, node: Node) -> Cost:
        costs = self._costs.get(node, {}).values()
        return Cost(sum(c.seconds for c in costs), sum(c.count for c in costs), sum(c.latest for c in costs))

    def reset(self, node: Node | None = None) -> None:
        if node is None:
            self._costs.clear()
        else:
            self._costs.pop(node, None)

    def is_current(self, output: Plug) -> bool:
        """Whether it has been computed for the scene as it now is, if only in a scratch context."""
        while output.attribute.parent and output.parent:
            output = output.parent
        graph = output.node.graph
        return output._state is CLEAN or self._computed_for.get(output) == (graph.revision, graph.time)

    def _charge(self, plug: Plug, seconds: float) -> None:
        try:
            cost = self._costs[plug.node][plug]
        except KeyError:
            cost = self._costs.setdefault(plug.node, {})[plug] = Cost()
        cost.seconds += seconds
        cost.count += 1
        cost.latest = seconds

    def _note_failure(self, plug: Plug, error: BaseException, time: float) -> None:
        """An error rises through every compute that waits on the failed one, and those are not to blame."""
        if error is not self._rising:
            self.failures[plug] = Failure(str(error), time)
        self._rising = error if plug.node.graph._computing else None
