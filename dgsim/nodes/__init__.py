"""The node types: each a schema and a thin compute. Importing this package registers them all."""

from dgsim.nodes import anim_curve, animator, mesh, point_cache, primitives, time, transform  # noqa: F401
