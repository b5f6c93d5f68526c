"""Force fields."""

from dgsim.solver.features import Feature

FEATURES: tuple[type[Feature], ...] = ()
