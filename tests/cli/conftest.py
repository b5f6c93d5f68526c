import json
from types import SimpleNamespace

import numpy as np
import pytest

from dgsim import cmds
from dgsim.cli import main
from dgsim.formats import open_writer
from dgsim.geometry.primitives import cube, plane


class Studio:
    """A folder with a cape that lies on a box, and six frames in which the box slides along X."""

    def __init__(self, capsys):
        self._capsys = capsys
        sheet = plane(0.3, 0.3, 6, 6)
        self.cape = sheet.with_points(sheet.points + np.array([0, 0.51, 0]))
        self.box = cube()
        self.slide = self.box.points + np.arange(6)[:, None, None] ** 2 * np.array([0.002, 0, 0])
        self.write("cape.obj", self.cape)
        self.write("box.obj", self.box)
        self.write("slide.pc2", self.box, self.slide)

    def write(self, name, mesh, samples=None, *, start=1, fps=24, metres_per_unit=1, through=None):
        """`through` is a matrix by which to multiply the points."""
        samples = np.array([mesh.points] if samples is None else samples)
        shot = {"start": start, "fps": fps, "metres_per_unit": metres_per_unit}
        with open_writer(name, [(name.split(".")[0], mesh)], **shot) as writer:
            for points in samples if through is None else samples @ through:
                writer.write([points])

    def call(self, line):
        status = main(line.split())
        out, err = self._capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    def json(self, line):
        result = self.call(f"{line} --json")
        assert result.status == 0, result.err
        return json.loads(result.out)


@pytest.fixture
def studio(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    yield Studio(capsys)
    cmds.file(new=True, force=True)
