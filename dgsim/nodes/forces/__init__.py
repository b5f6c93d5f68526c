"""The force nodes. Importing this package registers them."""

from dgsim.nodes.forces import base  # noqa: F401
