"""The constraint nodes. Importing this package registers them."""

from dgsim.nodes.constraints import attach, stitch  # noqa: F401
