"""Particles. They have arrays of their own, since they come and go, and take the same substeps as all else."""
