"""Pulling values, at the scene's time or in a scratch context at another."""

from __future__ import annotations

from collections.abc import Mapping
from time import perf_counter
from typing import TYPE_CHECKING, Any, NoReturn

from dgsim.base.errors import DgsimError
from dgsim.graph.attribute import Attribute
from dgsim.graph.flow import CLEAN, dependents, upstream, watch
from dgsim.graph.numbers import finite_number

if TYPE_CHECKING:
    from dgsim.graph.graph import Graph
    from dgsim.graph.plug import Plug
    from dgsim.graph.settings import Settings


class Elements(dict[int, Any]):
    """The value of an array plug: its elements' values by index, in rising order. It is read-only."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("An array plug's value is read-only; set its elements instead.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


class Evaluator:
    """Reads plugs at the scene's time, and leaves their values in them."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._scratch_values: dict[Plug, Any] = {}

    def _frame(self) -> float:
        return self.graph.time

    def value(self, plug: Plug) -> Any:
        plug.check_alive()
        if plug.attribute.computed and plug.is_array:
            raise DgsimError(f"{plug} is computed one element at a time; read one, as in {plug}[0].")
        self._pull(plug)
        return self._known_value(plug)

    def _pull(self, target: Plug) -> None:
        pending = [target]
        try:
            while pending:
                plug = pending[-1]
                if not self._knows(plug):
                    inputs = upstream(plug, with_sampled=False)
                    if missing := [source for source in inputs if not self._knows(source)]:
                        pending += missing
                        continue
                    self._evaluate(plug, inputs)
                pending.pop()
        except BaseException as error:
            watch([target])  # so that callbacks hear of the edit that puts it right
            if isinstance(error, DgsimError):
                self.graph.meter._note_failure(pending[-1], error, self._frame())
            raise

    def _knows(self, plug: Plug) -> bool:
        return plug._state is CLEAN

    def _known_value(self, plug: Plug) -> Any:
        return self._scratch_values.get(plug, plug._value)

    def _is_timed(self, plug: Plug) -> bool:
        """Whether the time went into this known value."""
        return plug in self._scratch_values or plug._timed

    def _keep(self, plug: Plug, value: Any, timed: bool) -> None:
        plug._state, plug._value, plug._timed = CLEAN, self.graph._held.get(plug, value), timed

    def _evaluate(self, plug: Plug, inputs: list[Plug]) -> None:
        attribute = plug.attribute
        timed = any(map(self._is_timed, inputs)) or plug is self.graph._clock or plug in self.graph._held
        if plug._driver:
            value = self._known_value(plug._driver)
            if plug._driver.attribute is not attribute:
                value = attribute.received(value, plug)
        elif plug.is_array:
            value = Elements((index, self._known_value(plug[index])) for index in plug.indices)
        elif not attribute.computed:
            value = tuple(map(self._known_value, inputs)) if attribute.children else plug.stored_value
        elif attribute.parent and plug.parent:
            value = self._known_value(plug.parent)[plug.parent.children.index(plug)]
        else:
            context = Context(plug, self)
            value = self._compute(plug, context)
            timed = timed or context._read_time
            if attribute.sampled:
                watch(upstream(plug))
        self._keep(plug, value, timed)

    def _compute(self, plug: Plug, context: Context) -> Any:
        self.graph._computing += 1
        meter = self.graph.meter
        pulled_before, meter._pulled, start = meter._pulled, 0.0, perf_counter()
        try:
            return plug.attribute.received(plug.node.compute(plug, context), plug)
        except (DgsimError, Warning):
            raise
        except MemoryError:
            raise DgsimError(f"{plug} needs more memory than there is; use less geometry.") from None
        except Exception as error:
            raise DgsimError(f"{plug} could not be computed: {type(error).__name__}: {error}") from error
        finally:
            self.graph._computing -= 1
            seconds = perf_counter() - start
            meter._charge(plug, seconds - meter._pulled)
            meter._pulled = pulled_before + seconds


class Scratch(Evaluator):
    """Reads plugs at one other time. Values that the time goes into are kept here, the rest in the plugs."""

    def __init__(self, graph: Graph, time: float, given: Mapping[Plug, Any] | None = None) -> None:
        super().__init__(graph)
        self._given = given or {}
        self._stood_in = dependents(self._given)  # their values here are not the scene's
        self.time = finite_number(time, "The time")
        self._start_afresh()

    def _frame(self) -> float:
        return self.time

    def _start_afresh(self) -> None:
        self._revision = self.graph.revision
        self._scratch_values = {self.graph._clock: self.time, **self._given}
        if self._given and self.time == self.graph.time:
            self._scratch_values.update(self.graph._held)

    def value(self, plug: Plug) -> Any:
        if self._revision != self.graph.revision:
            self._start_afresh()
        return super().value(plug)

    def _knows(self, plug: Plug) -> bool:
        if plug in self._scratch_values:
            return True
        graph = self.graph
        return plug._state is CLEAN and (
            not plug._timed or (self.time == graph.time and not graph._held and not self._given)
        )

    def _keep(self, plug: Plug, value: Any, timed: bool) -> None:
        if timed:
            self._scratch_values[plug] = value
            if plug.attribute.computed and self.time == self.graph.time and plug not in self._stood_in:
                self.graph.meter._computed_for[plug] = self._revision, self.time
        else:
            super()._keep(plug, value, timed)


class Context:
    """What a compute may read: its output's declared inputs, now or at any time, and the scene's settings."""

    __slots__ = ("_evaluator", "_output", "_read_time")

    def __init__(self, output: Plug, evaluator: Evaluator) -> None:
        self._output = output
        self._evaluator = evaluator
        self._read_time = False

    def __getitem__(self, key: Attribute | Plug | str) -> Any:
        """The value of one of the node's attributes, or of one of its plugs, such as an element."""
        node = self._output.node
        if isinstance(key, Attribute):
            attribute = node.attribute(key.name)
            self._check_declared(attribute)
            if not (attribute.array or attribute.root in node._plugs):
                return attribute.default
            key = key.name
        plug = node[key] if isinstance(key, str) else key
        if plug.node is not node:
            raise DgsimError(f"{self._output} cannot read {plug} on another node; connect it to an input.")
        self._check_declared(plug.attribute)
        value = self._evaluator.value(plug)
        self._read_time = self._read_time or self._evaluator._is_timed(plug)
        return value

    def _check_declared(self, attribute: Attribute) -> None:
        output = self._output
        if attribute.root not in output.node.schema.readable[output.attribute]:
            raise DgsimError(f"{output} reads {attribute.name}; list that in its `affected_by` or `sampled`.")

    def at(self, time: float) -> Context:
        """The same inputs at another time. All reads through the result share one scratch context."""
        return Context(self._output, Scratch(self._evaluator.graph, time))

    @property
    def settings(self) -> Settings:
        """The scene's settings. Having read them, the output is dirtied when a unit changes."""
        graph = self._evaluator.graph
        graph._settings_readers.add(self._output)
        return graph.settings

    @property
    def revision(self) -> int:
        """Changes with every edit but a time change: while it stands, earlier samples still hold."""
        return self._evaluator.graph.revision
