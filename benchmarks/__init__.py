"""Timed and judged cloth scenes. `python -m benchmarks --help` says how to run them."""
