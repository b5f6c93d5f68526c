"""A saved scene and the options that change it: what `run` and `wedge` share."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import attrs

from dgsim import cmds
from dgsim.base.errors import DgsimError
from dgsim.cli.conventions import Conventions
from dgsim.cli.edits import apply_edits
from dgsim.cli.outputs import Outputs
from dgsim.cli.pre_rolling import PreRolling
from dgsim.cmds.handles import current_scene
from dgsim.cmds.maya_files import check_meshes_supplied, file_and_object
from dgsim.cmds.volume_files import volume_shapes
from dgsim.nodes.cache_file import CacheFileNode


@attrs.frozen
class Shot:
    source: Path
    frames: range | None = None
    quality: str | None = None
    assignments: Sequence[str] = ()
    replace: Sequence[str] = ()
    remap: Sequence[str] = ()
    pre_rolling: PreRolling = attrs.Factory(PreRolling)
    take: tuple[Path, int] | None = None  # a cache, and the last frame that is kept of it

    def prepare(self, outputs: Outputs) -> list[str]:
        """Make it the current scene, ready to simulate, and return the bodies that go into the cache."""
        supplied = [Path(file_and_object(text.partition("=")[2])[0]) for text in self.replace]
        outputs.check([self.source, self.pre_rolling.rest_body, *supplied])
        bodies = self.open(outputs)
        apply_edits(self.quality, self.assignments)
        check_meshes_supplied(self.source)
        outputs.check(Path(cmds.getAttr(f"{player}.fileName")) for player in cmds.ls(type="pointCache"))
        outputs.check(node.file for node in current_scene().nodes if isinstance(node, CacheFileNode))
        return bodies

    def open(self, outputs: Outputs) -> list[str]:
        """The part of `prepare` that comes before attributes are set."""
        source, volumes = self.source, outputs.volumes
        cmds.file(source, open=True, force=True, replace=self.replace, remap=self.remap)
        bodies = cmds.ls(type=["nDeformable", "nParticle"]) if outputs.cache != volumes else []
        if volumes and not volume_shapes():
            raise DgsimError(
                f"{source}: the scene has no smoke to write to {volumes}; make a pyro and save it."
            )
        if not bodies and outputs.cache != volumes:
            for_smoke = "give --volumes in place of -o, or --format vdb to a wedge"
            remedy = for_smoke if volume_shapes() else "make some and save it again"
            raise DgsimError(f"{source}: the scene has no cloth, soft body or strands; {remedy}.")
        self.pre_rolling.apply()
        if self.frames:
            cmds.playbackOptions(minTime=self.frames[0], maxTime=self.frames[-1])
        if self.take:
            cmds.newTake(*self.take)
        return bodies


def scene_conventions() -> Conventions:
    settings = current_scene().settings
    origins = dict.fromkeys(("unit", "up_axis", "fps"), "from the scene")
    return Conventions(settings.linear_unit, "y", settings.frame_rate, origins)
