"""The force nodes. Importing this package registers them."""

from dgsim.nodes.forces import (  # noqa: F401
    base,
    damping,
    flow,
    gravity,
    magnet,
    maya_fields,
    scripted,
    sew,
    spring,
    volume,
    wind,
)
