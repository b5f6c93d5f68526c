"""MEL's grammar, and the preset files that are written in it. Nothing here runs a statement."""

from dgsim.formats.mel.attribute_preset import read_attribute_preset
from dgsim.formats.mel.scanner import MelError
from dgsim.formats.mel.statements import parse_mel, read_mel

__all__ = ["MelError", "parse_mel", "read_attribute_preset", "read_mel"]
