"""Programs, and the sums and lists that their passes share."""

import numpy as np
import pytest
import torch
import warp as wp

from dgsim import DgsimError
from dgsim.gpu.launch.arrays import Ints, Rows
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.launch.program import Program, gpu_launches
from dgsim.gpu.launch.tables import GrowingList, Table, append
from dgsim.gpu.launch.tally import Tally, add, new_tally, reset, total
from dgsim.gpu.launch.vector import each_block

CPU = torch.device("cpu")
schedules = pytest.mark.parametrize("backwards", [False, True])


@wp.struct
class Work:
    numbers: Ints
    flags: Ints
    values: Rows
    totals: Rows
    tally: Tally
    table: Table


@wp.func
def add_value(p: Work, worker: int, i: int):
    add(p.tally, worker, p.numbers[i], p.values[i])


@wp.func
def take_total(p: Work, worker: int, i: int):
    p.totals[i] = total(p.tally, i)
    reset(p.tally, i)


@wp.func
def count_visit(p: Work, worker: int, i: int):
    p.numbers[i] = p.numbers[i] + 1


@wp.func
def count_lane_visits(p: Work, worker: int, block: int, lanes: int):
    for lane in range(16):
        if (lanes >> lane) & 1 == 1:
            count_visit(p, worker, 16 * block + lane)


@wp.func
def follow_neighbour(p: Work, worker: int, i: int):
    p.numbers[i + 1] = p.numbers[i] + 1


@wp.func
def count_down(p: Work):
    p.flags[0] = p.flags[0] - 1
    p.flags[1] = p.flags[0] % 2


@wp.func
def list_index(p: Work, worker: int, i: int):
    append(p.table, worker, wp.vec4i(i))


ADD, TAKE, VISIT, RACE, LIST = map(each, (add_value, take_total, count_visit, follow_neighbour, list_index))
VISIT_LANES, COUNT_DOWN = each_block(count_lane_visits), once(count_down)


def teams(device):
    return (1, 2, 3) if device == CPU else (1,)


@schedules
def test_every_element_is_visited_once(device, backwards):
    def script(do):
        do.each(VISIT, bundle(Work, numbers=visits), 16, first=3)
        do.each(VISIT, bundle(Work, numbers=visits), 1)
        do.over_blocks(VISIT_LANES, bundle(Work, numbers=visits), range(1, 6))

    for workers in teams(device):
        visits = Buffer.zeros((100,), np.int32, device)
        Program(script, device, workers, backwards=backwards).run()
        assert visits.read().tolist() == [1, 0, 0] + [1] * 93 + [0] * 4


def test_running_backwards_reveals_a_race():
    def result(backwards):
        numbers = Buffer.zeros((5,), np.int32, CPU)
        Program(lambda do: do.each(RACE, bundle(Work, numbers=numbers), 4), CPU, 1, backwards=backwards).run()
        return numbers.read().tolist()

    assert (result(False), result(True)) == ([0, 1, 2, 3, 4], [0, 1, 1, 1, 1])


def test_loops_and_branches_read_their_conditions_on_replay(device):
    visits, flags = Buffer.zeros((50,), np.int32, device), Buffer.zeros((2,), np.int32, device)
    work = bundle(Work, numbers=visits, flags=flags)

    def script(do):
        def turn():
            do.once(COUNT_DOWN, work)
            do.when(flags.array[1:], lambda: do.each(VISIT, work, 50))

        do.loop(flags.array[:1], turn)

    for workers in teams(device):
        program = Program(script, device, workers)
        for turns in (0, 7, 20):
            visits.write(0)
            flags.write([turns, 0])
            program.run()
            assert (visits.read() == turns // 2).all()


def test_a_tally_is_exact_in_any_order(device):
    random = np.random.default_rng(0)
    values = (random.normal(size=(5000, 4)) * 10.0 ** random.integers(-8, 2, (5000, 1))).astype(np.float32)
    targets = random.integers(0, 7, len(values), np.int32)

    def totals(order, workers=1, backwards=False):
        sums = Buffer.zeros((7, 4), np.float32, device, wp.vec4)
        work = bundle(
            Work,
            numbers=Buffer.of(targets[order], device),
            values=Buffer.of(values[order], device, wp.vec4),
            totals=sums,
            tally=new_tally(7, workers, device),
        )

        def script(do):
            do.each(ADD, work, len(values))
            do.each(TAKE, work, 7)

        program = Program(script, device, workers, backwards=backwards)
        program.run()
        program.run()  # from sums that were reset
        return sums.read()

    plain = totals(np.arange(len(values)))
    assert plain == pytest.approx((targets == np.arange(7)[:, None]) @ values.astype(float), rel=2e-7)
    for workers in teams(device):
        assert totals(random.permutation(len(values)), workers, workers != 2).tobytes() == plain.tobytes()


def test_a_full_list_says_how_much_room_it_needs(device):
    elements = GrowingList(1, 20, 1, device)

    def fill():
        Program(lambda do: do.each(LIST, bundle(Work, table=elements.struct), 100), device, 1).run()

    fill()
    assert elements.capacity < elements.peak() == 100
    elements.grow(elements.peak())
    fill()
    firsts = elements.struct.ids.numpy().reshape(-1, 4, 16)[:, 0].ravel()
    assert sorted(firsts[:100]) == list(range(100))


def to_numpy(buffer):
    return buffer.tensor.numpy()


@pytest.mark.parametrize(
    "operation",
    [
        lambda buffer: buffer.tensor.add_(1),
        to_numpy,
        lambda buffer: torch.zeros(3),
        lambda buffer: buffer.write(1),
        lambda buffer: buffer.read(),
    ],
    ids=["in place", "numpy", "allocation", "write", "read"],
)
def test_what_would_not_be_replayed_is_refused(device, operation):
    buffer = Buffer.zeros((3,), np.int32, device)
    error, words = RuntimeError, "never be replayed"
    if operation is to_numpy and device != CPU:  # torch itself refuses it first
        error, words = TypeError, "convert cuda:0 device type"
    with pytest.raises(error, match=words):
        Program(lambda do: operation(buffer), device, 1)
    buffer.write(0)
    Program(lambda do: do.each(VISIT, bundle(Work, numbers=buffer), 3), device, 1).run()
    assert buffer.read().tolist() == [1, 1, 1]


def test_a_failed_replay_reaches_the_caller(monkeypatch):
    def fail(graph):
        raise RuntimeError("replay failed")

    program = Program(lambda do: None, CPU, 1)
    monkeypatch.setattr(wp, "capture_launch", fail)
    with pytest.raises(RuntimeError, match="replay failed"):
        program.run()


def test_a_gpu_is_one_worker():
    with pytest.raises(ValueError, match="one worker"):
        Program(lambda do: None, torch.device("cuda"), 2)


def test_an_old_driver_is_a_plain_error(monkeypatch):
    monkeypatch.setattr(wp, "is_conditional_graph_supported", lambda: False)
    with pytest.raises(DgsimError, match=r"CUDA 12\.4"):
        Program(lambda do: None, torch.device("cuda"), 1)


def test_on_a_gpu_small_colours_in_a_row_share_one_launch_of_one_block():
    sizes = [4096, 16, 0, 256, 272, 0, 1024, 32]
    wanted = [(0, 1, 4096), (1, 4, 256), (4, 5, 272), (6, 7, 1024), (7, 8, 256)]
    assert list(gpu_launches(sizes, range(8))) == wanted
    assert list(gpu_launches(sizes, range(2, 5))) == [(3, 4, 256), (4, 5, 272)]
