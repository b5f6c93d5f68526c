"""The force nodes. Importing this package registers them."""

from dgsim.nodes.forces import (  # noqa: F401
    base,
    sew,
    spring,
)
