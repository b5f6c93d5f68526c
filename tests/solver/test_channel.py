import numpy as np

from dgsim.base.content import frozen_array, is_frozen
from dgsim.solver.remote.channel import Channel


def exchange(here, there, value, answer=lambda received: received):
    request = here.packed(value)
    back = here.unpacked(there.packed(answer(there.unpacked(request))))
    here.end_exchange(), there.end_exchange()
    return len(request), back


def test_an_array_crosses_once_and_comes_back_as_itself():
    here, there, large = Channel(), Channel(), frozen_array(np.arange(10_000), np.float64)
    first, (same, made, frozen) = exchange(here, there, large, lambda got: (got, got + 1, is_frozen(got)))
    assert same is large and np.array_equal(made, large + 1) and frozen
    second, _ = exchange(here, there, [large, made])
    assert first > large.nbytes > 100 * second


def test_an_array_that_has_gone_out_of_use_is_forgotten():
    here, there, large = Channel(), Channel(), np.arange(10_000)
    sizes = [exchange(here, there, value)[0] for value in (large, None, large)]
    assert sizes[2] > large.nbytes
