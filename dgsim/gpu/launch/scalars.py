"""Unchecked writes to arrays of single numbers, and marks that any thread may set."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Longs


@wp.func_native("a.data[i] = value;")
def set_number(a: Floats, i: int, value: float) -> None: ...


@wp.func_native("a.data[i] = value;")
def set_item(a: Ints, i: int, value: int) -> None: ...


@wp.func_native("((unsigned char*)(a.data + i))[which] = 1;")
def set_mark(a: Longs, i: int, which: int) -> None:
    """One of eight. Each has a byte to itself, so threads need not take turns."""


@wp.func_native("((unsigned char*)(a.data + i))[(bit > 1) + (bit > 256) + (bit > 65536)] = 1;")
def set_byte(a: Ints, i: int, bit: int) -> None:
    """The same for an int, given the lowest bit of one of its bytes."""


@wp.func_native("""
unsigned long long marks = a.data[i];
if (marks) a.data[i] = 0;
return (int)((marks * 0x0102040810204080ull) >> 56);
""")
def take_marks(a: Longs, i: int) -> int:
    """A bit for each that was set. They are then cleared."""
