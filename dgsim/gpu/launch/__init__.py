"""The launch layer: it turns plain Warp functions into passes that use every lane of every core, or a GPU.

All native code, and all that differs between the CPU and CUDA, is in this package.
Native code casts as `(int)x`, because Warp defines `int(x)` and `float(x)` as macros.
"""
