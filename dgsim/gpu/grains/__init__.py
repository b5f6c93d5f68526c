"""Kernels for grains: balls that slide and do not spin."""
