"""The dependency graph: nodes, attributes, plugs, dirtiness, time and undo. It knows no physics."""

from dgsim.graph.attribute import Attribute, Compound, Generic, Message
from dgsim.graph.conditions import Condition, is_among, is_connected, is_off, is_on, is_unconnected
from dgsim.graph.dag import DagNode, Shape
from dgsim.graph.evaluation import Context
from dgsim.graph.graph import Event, Graph, Selected
from dgsim.graph.node import Node
from dgsim.graph.numbers import Bool, Enum, Float, Float3, Int, Time
from dgsim.graph.plug import Plug
from dgsim.graph.settings import Settings
from dgsim.graph.values import FilePath, FloatArray, IntArray, Matrix, String, VectorArray

__all__ = [
    "Attribute",
    "Bool",
    "Compound",
    "Condition",
    "Context",
    "DagNode",
    "Enum",
    "Event",
    "FilePath",
    "Float",
    "Float3",
    "FloatArray",
    "Generic",
    "Graph",
    "Int",
    "IntArray",
    "Matrix",
    "Message",
    "Node",
    "Plug",
    "Selected",
    "Settings",
    "Shape",
    "String",
    "Time",
    "VectorArray",
    "is_among",
    "is_connected",
    "is_off",
    "is_on",
    "is_unconnected",
]
