"""Value noise on a lattice in space and time. It uses whole numbers, so all devices draw the same values."""

import warp as wp

_CURL_SIZE = wp.constant(1.627)  # the root mean square of a smooth lattice's curl


@wp.func_native("""
unsigned h = (unsigned)seed + (unsigned)x * 0x9E3779B1u + (unsigned)y * 0x85EBCA77u
    + (unsigned)z * 0xC2B2AE3Du + (unsigned)t * 0x27D4EB2Fu;
h = (h ^ (h >> 16)) * 0x7FEB352Du;
h = (h ^ (h >> 15)) * 0x846CA68Bu;
h ^= h >> 16;
const float k = 2.0f / 1023.0f;
return wp::vec3((int)(h & 1023) * k - 1.0f, (int)((h >> 10) & 1023) * k - 1.0f, (int)(h >> 22) * k - 1.0f);
""")
def drawn(seed: int, x: int, y: int, z: int, t: int) -> wp.vec3:
    """Each part is evenly spread from -1 to 1."""


@wp.func
def eased(t: float) -> float:
    return t * t * (3.0 - 2.0 * t)


@wp.func
def node_vector(seed: int, x: int, y: int, z: int, turn: int, blend: float) -> wp.vec3:
    """`blend` of the way from one turn's vector to the next."""
    return drawn(seed, x, y, z, turn) * (1.0 - blend) + drawn(seed, x, y, z, turn + 1) * blend


@wp.func
def lattice(
    seed: int, whole: wp.vec3i, at: wp.vec3, turn: int, blend: float, is_smooth: bool, is_curl: bool
) -> wp.vec3:
    """At `whole` + `at` cells, which keeps its precision far from the origin."""
    low = wp.vec3(wp.floor(at[0]), wp.floor(at[1]), wp.floor(at[2]))
    x, y, z, t = whole[0] + int(low[0]), whole[1] + int(low[1]), whole[2] + int(low[2]), at - low
    w = t
    if is_smooth:
        w = wp.vec3(eased(t[0]), eased(t[1]), eased(t[2]))
    # A blend of two turns is weaker than either, so that a curl would pulse.
    size = _CURL_SIZE * wp.sqrt(blend * blend + (1.0 - blend) * (1.0 - blend))
    slope, found = wp.cw_mul(t, wp.vec3(1.0) - t) * (6.0 / size), wp.vec3()
    for corner in range(8):
        i, j, k = corner & 1, (corner >> 1) & 1, corner >> 2
        vector = node_vector(seed, x + i, y + j, z + k, turn, blend)
        sign = wp.vec3(float(2 * i - 1), float(2 * j - 1), float(2 * k - 1))
        s = wp.vec3(0.5) + wp.cw_mul(sign, w - wp.vec3(0.5))
        if is_curl:
            rise = wp.cw_mul(wp.cw_mul(sign, slope), wp.vec3(s[1] * s[2], s[0] * s[2], s[0] * s[1]))
            found += wp.cross(rise, vector)
        else:
            found += vector * (s[0] * s[1] * s[2])
    return found
