"""Saving and opening scenes."""

from dgsim.scene.loading import import_scene, load_scene
from dgsim.scene.saving import save_scene

EXTENSION = ".dgs"

__all__ = ["EXTENSION", "import_scene", "load_scene", "save_scene"]
