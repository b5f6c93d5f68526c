"""Maya's dynamicConstraint and nComponent. Importing this package registers them."""

from dgsim.nodes.maya_constraints.component import NComponent
from dgsim.nodes.maya_constraints.constraint import DynamicConstraint

__all__ = ["DynamicConstraint", "NComponent"]
