"""An export that can be taken up again, since each state goes to a journal beside the cache.

A resumed export asks the graph for every frame, as an unbroken one does, and a nucleus loads the states that
it would have solved. So whatever follows the solver, and every format, gives the same bytes.
"""

from __future__ import annotations

import itertools
import logging
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from dgsim.base.content import content_key
from dgsim.base.errors import CannotResumeError, DgsimError, warn
from dgsim.base.files import atomic_path, remove_leftovers
from dgsim.base.profile import stage
from dgsim.cmds.current import scene
from dgsim.cmds.exporting import Export, MeshesAt
from dgsim.cmds.file_names import export_path
from dgsim.cmds.finished_cache import FinishedCache, SampleKeys, digests, meshes_key, stem_expression
from dgsim.cmds.volume_files import VolumeFile, remove_unfinished
from dgsim.formats import ncache_writer
from dgsim.formats.journal import Journal, Label
from dgsim.geometry.mesh import Mesh
from dgsim.graph.flow import dependents
from dgsim.nodes.nucleus import Nucleus
from dgsim.nodes.nucleus.simulation import steps_between
from dgsim.nodes.nucleus.stored_states import StoredStates
from dgsim.nodes.nucleus.waiting import patience
from dgsim.solver.provenance import provenance

_AGAIN = "start again without resuming"
_tell = logging.getLogger("dgsim").warning


def journal_path(target: Path) -> Path:
    return target.with_name(f".{target.name}.resume")


class Resumable:
    """The block in which an export is simulated and written.

    With `leaves_record`, `finish` keeps the keys and the last states, for a later run to compare and extend.
    """

    def __init__(self, export: Export, *, resume: bool, leaves_record: bool) -> None:
        self.finished_files: list[Path] = []  # if there is nothing to do
        self.reached = -math.inf  # the frame up to which an earlier run has done the work
        self.notes: dict[str, Any] = {}  # the caller's, kept with the record
        self._target, self._geometries, self._frames = export.target, export.geometries, export.frames
        self._volumes, self._has_cache = export.volumes, not export.is_only_volumes
        self._cached = export.cached
        self._volume_digests: dict[str, bytes] = {}  # of a finished run with the same inputs
        self._resume, self._leaves_record = resume, leaves_record
        self._nuclei = {str(node): node for node in scene().nodes if isinstance(node, Nucleus)}
        self._plugs = [geometry.visible_shape["worldMesh"][0] for geometry in export.geometries]
        self._samples: dict[float, SampleKeys] = {}
        self._read_back: Iterator[tuple[float, list[Mesh]]] = iter(())
        self._is_writable = True

    def __enter__(self) -> Self:
        path = journal_path(self._target)
        self._journal = Journal(path)
        try:
            if path.exists():
                remove_leftovers(path.parent, stem_expression(self._target), self._target.suffix)
                remove_leftovers(path.parent, re.escape(path.stem), path.suffix)
                remove_unfinished(self._volumes)
                if self._cached:
                    ncache_writer.remove_unfinished(self._target)
            self._start_afresh()
            if self._resume:
                self._take_up()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for nucleus in self._nuclei.values():
            nucleus.simulation.timeline.stored = None
        self._journal.close()

    @property
    def can_go_on(self) -> bool:
        return self._leaves_record and any(stored.keys for stored in self._stored.values())

    @property
    def read_until(self) -> float:
        """The last frame that may come from the cache, and whose state is then not at hand."""
        return self._finished.frames[-1] if self._finished else -math.inf

    def has(self, file: VolumeFile) -> bool:
        """Whether a finished run wrote it, and it is as that left it."""
        known = self._volume_digests.get(file.label)
        return known is not None and known == digests([file.path]).get(file.path.name)

    def through(self, meshes_at: MeshesAt) -> MeshesAt:
        """The same meshes, for each of the frames in turn. Those of a finished cache are read from it."""
        if cache := self._finished:
            samples = cache.read_back(self._target.parent, lambda: meshes_at(self.read_until))
            none: Iterator[list[Mesh]] = itertools.repeat([])
            self._read_back = zip(cache.frames, samples if self._has_cache else none, strict=False)

        def noted(frame: float) -> list[Mesh]:
            held, meshes = next(self._read_back, (None, []))
            if held != frame:
                self._stop_reading_back(frame)
                meshes = meshes_at(frame)
            if self._leaves_record:
                self._samples[frame] = SampleKeys(frame, self._surroundings(frame), meshes_key(meshes))
            return meshes

        return noted

    @stage("write")
    def finish(self, files: Sequence[Path]) -> None:
        """The cache is whole, so the states that led to it can go."""
        path = self._journal.path
        if not self._leaves_record:
            self._journal.close()
            path.unlink(missing_ok=True)
            return
        lasts = {name: self._steps(name, self._frames[-1]) for name in self._nuclei}
        cache = FinishedCache(
            samples=[self._samples[frame] for frame in self._frames],
            files=digests(files) if self._has_cache else {},
            volumes={file.label: digests([file.path]).get(file.path.name, b"") for file in self._volumes},
            keys={name: self._keys_used(name) for name in self._nuclei},
            notes=self.notes,
        )
        with atomic_path(path) as scratch:
            record = Journal(scratch)
            try:
                record.add(self._opening())
                for name, steps in lasts.items():
                    self._stored[name].copy([math.floor(steps), math.ceil(steps)], record)
                record.add({"kind": "finished"}, cache.stored)
            finally:
                record.close()
                self._journal.close()

    def _start_afresh(self) -> None:
        self._journal.forget()
        self._finished: FinishedCache | None = None
        self._is_opened = False
        self._stored = {name: StoredStates(name, self._journal, self._add) for name in self._nuclei}
        # The editor has its frames in memory before it exports, and must not load the solver.
        if self._resume or patience.worker is None:
            for name, nucleus in self._nuclei.items():
                nucleus.simulation.timeline.stored = self._stored[name]

    @stage("set up")
    def _opening(self) -> Label:
        seeds = {name: nucleus["runSeed"].get() for name, nucleus in self._nuclei.items()}
        return {"kind": "run", "made_with": provenance() if seeds else {}, "seeds": seeds}

    @stage("write")
    def _add(self, label: Label, value: Any) -> int | None:
        try:
            if self._is_writable:
                if not self._is_opened:
                    self._journal.add(self._opening())
                    self._is_opened = True
                return self._journal.add(label, value)
        except OSError as error:
            self._is_writable = False
            warn(
                f"{self._journal.path}: cannot write it ({error.strerror}), so a resumed run will simulate "
                "again from here; free some space."
            )
        return None

    def _take_up(self) -> None:
        target, labels = self._target, list(self._journal.labels())
        with self._journal.reading():
            kinds = [label["kind"] for _, label in labels]
            if "finished" in kinds:
                stored = self._journal.value(labels[kinds.index("finished")][0])
                self._finished = FinishedCache.from_stored(stored)
        paths = self._finished.paths(target.parent) if self._finished else []
        paths = paths if self._has_cache else [file.path for file in self._volumes]
        if len(kinds) < 2 or (kinds[-1] == "finished" and not any(map(Path.exists, paths))):
            self._start_afresh()
            _tell(f"{target}: there is nothing to resume; starting from the beginning.")
            return
        with self._journal.reading():
            self._adopt(dict(labels[0][1]["made_with"]), dict(labels[0][1]["seeds"]))
            for place, label in labels:
                if label["kind"] == "state":
                    self._stored[label["nucleus"]].note(place, label)
        self._is_opened = True
        self._compare_inputs()
        if cache := self._finished:
            self._compare_samples(cache)
            self.notes, self._volume_digests = cache.notes, cache.volumes
            is_whole = cache.frames == self._frames and cache.is_intact(target.parent)
            if is_whole and all(map(self.has, self._volumes)):
                self.finished_files = paths
                _tell(f"{target} is finished already; there is nothing to do.")
                return
        ends = [self._frame(name, len(own.keys) - 1) for name, own in self._stored.items() if own.keys]
        self.reached = min(ends, default=-math.inf)
        if ends:
            _tell(f"{target}: resuming after frame {self.reached:g}.")

    def _adopt(self, made_with: dict[str, str], seeds: dict[str, int]) -> None:
        """Check what the journal's run used, and take over its seeds."""
        if others := sorted(seeds.keys() ^ self._nuclei.keys()):
            raise CannotResumeError(
                f"{self._target} was made from a scene {'with' if others[0] in seeds else 'without'} "
                f"{others[0]}, and so differs from the first frame; resume with that scene, or {_AGAIN}."
            )
        for part, now in provenance().items() if seeds else ():
            if (then := made_with.get(part)) != now:
                raise CannotResumeError(
                    f"{self._target} was made with {part} {then}, and this is {now}, so it may differ from "
                    f"the first frame; resume with the same {part}, or {_AGAIN}."
                )
        with scene().edit():
            for name, nucleus in self._nuclei.items():
                if not nucleus["chosenRunSeed"].get() and nucleus["runSeed"].get() != seeds[name]:
                    nucleus["chosenRunSeed"] = seeds[name]

    def _compare_inputs(self) -> None:
        """In order of time, so that one nucleus is checked before its states go into another's inputs."""
        used = self._finished.keys if self._finished else {}
        known = [
            (self._frame(name, step), name, step, key)
            for name, stored in self._stored.items()
            for step, key in enumerate(stored.keys + used.get(name, [])[len(stored.keys) :])
        ]
        for frame, name, step, key in sorted(known):
            if self._nuclei[name].simulation.key(step) != key:
                raise self._other_inputs(frame, f"what {name} reads (an attribute, a mesh or a motion)")

    def _compare_samples(self, cache: FinishedCache) -> None:
        held = cache.frames
        for then, now in itertools.zip_longest(held, self._frames[: len(held)]):
            if then != now:
                step = f" in steps of {held[1] - held[0]:g}" if len(held) > 1 else ""
                raise CannotResumeError(
                    f"{self._target} holds frames {held[0]:g} to {held[-1]:g}{step}, and these differ from "
                    f"frame {then if now is None else min(then, now):g}; resume with those frames or with a "
                    f"later end, or {_AGAIN}."
                )
        for sample in cache.samples:
            if self._surroundings(sample.frame) != sample.surroundings:
                raise self._other_inputs(sample.frame, "the objects, or what follows their simulation,")

    def _other_inputs(self, frame: float, what: str) -> DgsimError:
        return CannotResumeError(
            f"{self._target} was made from other inputs: {what} changed from frame {frame:g}. It is left as "
            f"it was; undo the change, write to another file, or {_AGAIN}."
        )

    def _stop_reading_back(self, frame: float) -> None:
        if self._finished and frame < self.read_until:
            _tell(f"{self._target}: frame {frame:g} cannot be read back exactly; simulating it again.")
            self.reached = -math.inf
        self._read_back, self._finished = iter(()), None

    def _surroundings(self, frame: float) -> bytes:
        """A key of all that decides the sample but the nuclei's inputs: the scene with no simulation."""
        graph, nuclei = scene(), self._nuclei.values()
        outputs = {
            own["outputObjects"][index]: None for own in nuclei for index in own["inputActive"].indices
        }
        unsolved = graph.at(frame, outputs)
        try:
            shown: object = meshes_key(list(map(unsolved.value, self._plugs)))
        except DgsimError as error:  # a node that needs the solved mesh
            shown = str(error)
        times = [(unsolved.value(own["enable"]), self._steps(str(own), frame)) for own in nuclei]
        names = [export_path(geometry.transform) for geometry in self._geometries]
        channels = [it.settings(unsolved) for it in self._cached]
        units = graph.settings.frame_rate, graph.settings.metres_per_unit
        return content_key(shown, times, names, *units, *channels)

    def _keys_used(self, name: str) -> list[bytes]:
        nucleus = self._nuclei[name]
        outputs = [nucleus["outputObjects"][index] for index in nucleus["inputActive"].indices]
        if not self._volumes and dependents(outputs).isdisjoint(self._plugs):
            return []
        steps = (self._steps(name, frame) for frame in self._frames if nucleus["enable"].get(frame))
        return list(map(nucleus.simulation.key, range(math.ceil(max(steps, default=-1)) + 1)))

    def _steps(self, name: str, frame: float) -> float:
        nucleus = self._nuclei[name]
        return float(steps_between(nucleus["startFrame"].get(frame), nucleus["currentTime"].get(frame)))

    def _frame(self, name: str, step: int) -> float:
        return self._nuclei[name]["startFrame"].get() + step
