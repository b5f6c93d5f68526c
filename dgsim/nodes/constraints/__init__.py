"""The constraint nodes. Importing this package registers them."""

from dgsim.nodes.constraints import (  # noqa: F401
    attach,
    seam_merge,
    stitch,
)
