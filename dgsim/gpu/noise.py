"""Value noise on a lattice in space and time. It uses whole numbers, so all devices draw the same values."""

import warp as wp

_CURL_SIZE = wp.constant(1.627)  # the root mean square of a smooth lattice's curl
# Leaves three numbers from -1 to 1 in a, b and c.
_DRAW = """
unsigned h = (unsigned)seed + (unsigned)({x}) * 0x9E3779B1u + (unsigned)({y}) * 0x85EBCA77u
    + (unsigned)({z}) * 0xC2B2AE3Du + (unsigned)({t}) * 0x27D4EB2Fu;
h = (h ^ (h >> 16)) * 0x7FEB352Du;
h = (h ^ (h >> 15)) * 0x846CA68Bu;
h ^= h >> 16;
const float step = 2.0f / 1023.0f;
float a = (int)(h & 1023) * step - 1.0f, b = (int)((h >> 10) & 1023) * step - 1.0f;
float c = (int)(h >> 22) * step - 1.0f;
"""


@wp.func_native(_DRAW.format(x=0, y=0, z=0, t="turn") + "return a;")
def drawn(seed: int, turn: int) -> float:
    """Evenly spread from -1 to 1."""


@wp.func_native(f"""
float sums[3][16];
#ifndef __CUDA_ARCH__
#pragma clang loop vectorize(enable) unroll(disable)
#endif
for (int k = 0; k < 16; ++k) {{
    {_DRAW.format(**{axis: f"node.c[{k}] + ((k >> {k}) & 1)" for k, axis in enumerate("xyzt")})}
    float weight = (k & 1 ? high.c[0] : low.c[0]) * (k & 2 ? high.c[1] : low.c[1])
        * (k & 4 ? high.c[2] : low.c[2]) * (k & 8 ? high.c[3] : low.c[3]);
    sums[0][k] = a * weight, sums[1][k] = b * weight, sums[2][k] = c * weight;
}}
wp::vec3 found;
for (int c = 0; c < 3; ++c) {{
    float four[4];
    for (int k = 0; k < 4; ++k) four[k] = sums[c][k] + sums[c][k + 8] + (sums[c][k + 4] + sums[c][k + 12]);
    found.c[c] = four[0] + four[2] + (four[1] + four[3]);
}}
return found;
""")
def blended(seed: int, node: wp.vec4i, low: wp.vec4, high: wp.vec4) -> wp.vec3:
    """The vectors at a cell's 16 corners, with these weights along each axis. A CPU draws them at once."""


@wp.func
def eased(t: float) -> float:
    return t * t * (3.0 - 2.0 * t)


@wp.func
def lattice(
    seed: int, whole: wp.vec3i, at: wp.vec3, turn: int, blend: float, is_smooth: bool, is_curl: bool
) -> wp.vec3:
    """At `whole` + `at` cells, which keeps its precision far from the origin."""
    first = wp.vec3(wp.floor(at[0]), wp.floor(at[1]), wp.floor(at[2]))
    node = wp.vec4i(whole[0] + int(first[0]), whole[1] + int(first[1]), whole[2] + int(first[2]), turn)
    t = at - first
    high = wp.vec4(t[0], t[1], t[2], blend)
    if is_smooth:
        high = wp.vec4(eased(t[0]), eased(t[1]), eased(t[2]), blend)
    low = wp.vec4(1.0) - high
    if not is_curl:
        return blended(seed, node, low, high)
    curl = wp.vec3()
    for axis in range(3):
        below, above, way = wp.vec4(low), wp.vec4(high), wp.vec3()
        below[axis] = -1.0
        above[axis] = 1.0
        way[axis] = 6.0 * t[axis] * (1.0 - t[axis])
        curl += wp.cross(way, blended(seed, node, below, above))
    # A blend of two turns is weaker than either, which would make the flow pulse.
    return curl / (_CURL_SIZE * wp.sqrt(low[3] * low[3] + high[3] * high[3]))
