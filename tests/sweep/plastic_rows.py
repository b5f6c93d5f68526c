"""Yield, flow and hardening."""

from nodes.nucleus.plastic_scenes import bar
from sweep import scenes as s
from sweep.measures import LAST, X, Z, shift
from sweep.rows import OFF_ON, falls, given, rises

_PLASTIC = given(s.overstretched, "nCloth", plasticity=True)
_KEPT = shift(Z, 10, LAST)
_LONGER = shift(X, 16)


def pulled_bar():
    bar(0.08, 4)


ROWS = [
    rises("nCloth.plasticity", OFF_ON, s.overstretched, _KEPT),
    falls("nCloth.yield", (0.02, 0.06), _PLASTIC, _KEPT),
    rises("nCloth.flow", (2, 20), _PLASTIC, _KEPT),
    falls("nCloth.hardening", (0.5, 2), _PLASTIC, _KEPT),
    rises("nSoftBody.plasticity", OFF_ON, pulled_bar, _LONGER),
    falls("nSoftBody.yield", (0.02, 0.06), pulled_bar, _LONGER),
    rises("nSoftBody.flow", (2, 20), pulled_bar, _LONGER),
    falls("nSoftBody.hardening", (0.5, 2), pulled_bar, _LONGER),
]
