"""Bodies, constraints, contact, state and the step. Everything here is in SI units."""
