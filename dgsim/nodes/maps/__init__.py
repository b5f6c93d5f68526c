"""Nodes that give a value at each vertex. Importing this package registers them."""

from dgsim.nodes.maps import checker, deformable_map, file, noise, place2d, ramp  # noqa: F401
