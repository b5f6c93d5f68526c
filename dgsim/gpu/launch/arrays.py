"""The array types of kernels, and access to them without the checks that Warp's indexing pays for."""

import warp as wp

Flags = wp.array[wp.bool]
Ints = wp.array[int]
Longs = wp.array[wp.int64]
Floats = wp.array[float]
Doubles = wp.array[wp.float64]
Places = wp.array[wp.vec3d]
Rows = wp.array[wp.vec4]  # one per point: a vector, and one number that is wanted with it


@wp.func_native("return a.data[i];")
def row(a: Rows, i: int) -> wp.vec4: ...


@wp.func_native("a.data[i] = value;")
def set_row(a: Rows, i: int, value: wp.vec4) -> None: ...


@wp.func_native("return a.data[i];")
def item(a: Ints, i: int) -> int: ...


@wp.func_native("return a.data[i];")
def number(a: Floats, i: int) -> float: ...


@wp.func_native("return a.data[i];")
def marks_at(a: wp.array[wp.vec4i], i: int) -> wp.vec4i: ...


@wp.func
def rows_at(a: Rows, ids: wp.vec4i) -> wp.mat44:
    return wp.matrix_from_rows(row(a, ids[0]), row(a, ids[1]), row(a, ids[2]), row(a, ids[3]))


@wp.func
def xyz(v: wp.vec4) -> wp.vec3:
    return wp.vec3(v[0], v[1], v[2])


@wp.func
def with_w(v: wp.vec3, w: float) -> wp.vec4:
    return wp.vec4(v[0], v[1], v[2], w)


@wp.func
def choose(condition: bool, a: wp.vec3, b: wp.vec3) -> wp.vec3:
    """`wp.where` one component at a time, which is the form that the CPU's vectoriser accepts."""
    return wp.vec3(
        wp.where(condition, a[0], b[0]), wp.where(condition, a[1], b[1]), wp.where(condition, a[2], b[2])
    )


@wp.func_native("return a < b ? a : b;")
def least(a: float, b: float) -> float:
    """One instruction, where `wp.min` takes three to pass over NaN."""


@wp.func_native("return a > b ? a : b;")
def most(a: float, b: float) -> float: ...


@wp.func
def within(value: float, low: float, high: float) -> float:
    """`value` clamped; NaN becomes `low`."""
    return least(most(value, low), high)
