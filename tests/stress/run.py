"""The long stress runs, on Linux.

    python tests/stress/run.py extremes|pairs|edits|writes|memory [EXPRESSION]

Each case prints a line. The exit code is 1 if any found a fault.
"""

import importlib
import os
import random
import re
import sys
from collections import Counter
from pathlib import Path


def main(part, wanted=""):
    os.environ.update(DGSIM_THREADS="1", DGSIM_DEVICE="cpu")  # neither threads nor CUDA outlive a fork
    sys.path[:1] = map(str, Path(__file__).resolve().parents[1:3])
    from stress.watching import watched

    module, counts = importlib.import_module(f"stress.{part}"), Counter()
    cases = [(name, case) for name, case in module.cases().items() if re.search(wanted, name)]
    random.Random(0).shuffle(cases)  # so that a run that is cut short is a fair sample
    # Memory that an earlier case has freed would hide a leak.
    for batch in [[case] for case in cases] if part == "memory" else [cases]:
        for name, result, message, seconds in watched(dict(batch), module.MOST_SECONDS):
            counts[result] += 1
            print(f"{result} {name} ({seconds:.1f} s) {message}", flush=True)
    print(dict(counts))
    return int("FAULT" in counts)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
