"""Cloth's multigrid solver. Coarse levels carry the stiffness that one pass over the elements cannot."""
