"""Maya-style commands. Each edit is one undo step, and an error leaves the scene as it was."""

from dgsim.cmds.exchange import exportGeometry, importGeometry
from dgsim.cmds.geometry import animatePoints, createMesh, faces, points

__all__ = [
    "animatePoints",
    "createMesh",
    "exportGeometry",
    "faces",
    "importGeometry",
    "points",
]
