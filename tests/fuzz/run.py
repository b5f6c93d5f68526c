"""Fuzz one parser with atheris: `python tests/fuzz/run.py TARGET FOLDER [libFuzzer's flags]`.

FOLDER keeps the corpus, and any input that crashes or hangs. Copy such a file to `cases/TARGET/`, where the
default tests will read it.
"""

import random
import sys
import tempfile
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from fuzz.mutation import mutated
from fuzz.targets import TARGETS

_FLAGS = ["-max_total_time=600", "-timeout=30", "-max_len=32768", "-print_final_stats=1"]


def _mutate(content, most_bytes, seed):
    generator = random.Random(seed)
    changed = mutated(content, generator) if generator.random() < 0.6 else atheris.Mutate(content, most_bytes)
    return changed[:most_bytes]


def _instrument():
    """Only our own functions: the libraries would take minutes, and Warp reads its kernels' code."""
    for name, module in list(sys.modules.items()):
        if name.startswith("dgsim.") and not name.startswith(("dgsim.gpu", "dgsim.solver")):
            owners = [module, *(it for it in vars(module).values() if isinstance(it, type))]
            members = {it for owner in owners for it in vars(owner).values() if type(it) is type(main)}
            for function in members:
                if function.__code__.co_filename == module.__file__:
                    atheris.instrument_func(function)


def main(name, folder, *flags):
    target, corpus = TARGETS[name], Path(folder, "corpus")
    corpus.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for number, seed in enumerate(target.seeds()):
            (corpus / f"seed{number}").write_bytes(seed)
            assert target.feed(seed, Path(scratch))  # which also imports what the parser needs
        _instrument()
        arguments = [sys.argv[0], str(corpus), f"-artifact_prefix={folder}/", *_FLAGS, *flags]
        atheris.Setup(arguments, lambda content: target.feed(content, Path(scratch)), custom_mutator=_mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nThe targets are {', '.join(TARGETS)}.")
    main(*sys.argv[1:])
