"""Yield, flow and hardening."""

from sweep import scenes as s
from sweep.measures import LAST, Z, shift
from sweep.rows import OFF_ON, falls, given, rises

_PLASTIC = given(s.overstretched, "nCloth", plasticity=True)
_KEPT = shift(Z, 10, LAST)

ROWS = [
    rises("nCloth.plasticity", OFF_ON, s.overstretched, _KEPT),
    falls("nCloth.yield", (0.02, 0.06), _PLASTIC, _KEPT),
    rises("nCloth.flow", (2, 20), _PLASTIC, _KEPT),
    falls("nCloth.hardening", (0.5, 2), _PLASTIC, _KEPT),
]
