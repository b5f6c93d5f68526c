"""The node types: each a schema and a thin compute. Importing this package registers them all."""

from dgsim.nodes import (  # noqa: F401
    anim_curve,
    animator,
    cache_file,
    constraints,
    curves,
    fixes,
    forces,
    maps,
    maya_constraints,
    mesh,
    nucleus,
    particles,
    point_cache,
    pre_roll,
    primitives,
    pyro,
    time,
    transform,
    unknown,
    wrap,
)
