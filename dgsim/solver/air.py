"""Air on cloth."""

from dgsim.solver.features import Feature

FEATURES: tuple[type[Feature], ...] = ()
