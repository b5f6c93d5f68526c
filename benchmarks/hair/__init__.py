"""Long hair on a turning head: `python -m benchmarks.hair`."""
