"""Shot fixes: history that changes a mesh before or after its solver. docs/shot_fixes.md explains it."""

from dgsim.nodes.fixes.base import Deformer, Filter, filters_before
from dgsim.nodes.fixes.blend_shape import BlendShape
from dgsim.nodes.fixes.push_out import PushOut
from dgsim.nodes.fixes.smooth import Smooth
from dgsim.nodes.fixes.take import Take, TakeGroup

__all__ = ["BlendShape", "Deformer", "Filter", "PushOut", "Smooth", "Take", "TakeGroup", "filters_before"]
