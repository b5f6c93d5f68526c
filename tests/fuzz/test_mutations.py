"""A short, seeded run of each fuzzing target, and the inputs that once broke one."""

import random
from pathlib import Path

import pytest
from fuzz.mutation import mutated
from fuzz.targets import TARGETS

CASES = sorted(Path(__file__).parent.glob("cases/*/*"))
SLOW_TARGETS = ("dgmap", "preset", "mel_preset", "dgs", "ma")

pytestmark = pytest.mark.usefixtures("scene")


@pytest.mark.parametrize("name", TARGETS)
def test_a_changed_file_is_read_soundly_or_refused(name, tmp_path):
    target, generator = TARGETS[name], random.Random(name)
    seeds = target.seeds()
    assert all(target.feed(seed, tmp_path) for seed in seeds)
    rounds = 100 if name in SLOW_TARGETS else 400
    accepted = sum(target.feed(mutated(generator.choice(seeds), generator), tmp_path) for _ in range(rounds))
    assert 0 < accepted < rounds


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_what_fuzzing_found_is_refused(case, tmp_path):
    assert not TARGETS[case.parent.name].feed(case.read_bytes(), tmp_path)
