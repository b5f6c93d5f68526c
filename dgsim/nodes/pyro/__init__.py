"""Smoke and fire. Importing this package registers the nodes."""

from dgsim.nodes.pyro.container import PyroShape
from dgsim.nodes.pyro.source import PyroSource

__all__ = ["PyroShape", "PyroSource"]
