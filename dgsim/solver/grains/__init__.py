"""Particles. They come and go, so they have arrays of their own. They take the same substeps as all else."""
