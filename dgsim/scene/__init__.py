"""Saving and opening scenes."""

from dgsim.scene.loading import import_scene, load_scene
from dgsim.scene.saving import save_scene

EXTENSION = ".dgs"
MAYA_EXTENSIONS = (".ma", ".mb")  # the second is only recognised, for the advice to save it as text

__all__ = ["EXTENSION", "MAYA_EXTENSIONS", "import_scene", "load_scene", "save_scene"]
