"""A soft ball dropped on the ground: `python -m benchmarks.solids`."""
