"""What a worker is asked to do, and what it answers."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import attrs

from dgsim.cli.outputs import Outputs
from dgsim.cli.shot import Shot

Status = Literal["done", "resumed", "redone", "skipped", "failed", "crashed", "stopped"]


@attrs.frozen(kw_only=True)
class Job:
    shot: Shot
    folder: Path  # for all that it writes
    format: str  # the cache's extension; "vdb" for the smoke alone
    writes_volumes: bool = False
    samples_a_frame: int = 1
    plugins: Sequence[str] = ()
    pictured: Sequence[int] = ()  # with none, the last frame
    base: Path = attrs.Factory(Path.cwd)  # where relative paths start

    @property
    def outputs(self) -> Outputs:
        smoke = self.folder / "smoke.####.vdb"
        cache = smoke if self.format == "vdb" else self.folder / f"cloth.{self.format}"
        volumes = smoke if self.writes_volumes or cache == smoke else None
        return Outputs(cache, samples_a_frame=self.samples_a_frame, volumes=volumes)

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"

    @property
    def snapshots(self) -> Path:
        return self.folder / ".snapshots"


@attrs.frozen
class Outcome:
    status: Status
    message: str = ""  # why it failed
    summary: dict[str, Any] | None = None  # as `dgsim run --json` prints it, if the cache is whole
    pictured: Sequence[float] = ()
    warnings: Sequence[str] = ()
    worker: str = ""
    hardware: str = ""

    @property
    def is_whole(self) -> bool:
        return self.summary is not None
