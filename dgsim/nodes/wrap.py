"""A mesh that follows another."""
