"""The kernels of smoke and fire. Lengths are in cells, and speeds in metres a second."""
