import re
from pathlib import Path

from dgsim import cmds
from dgsim.formats import read_geometry

README = Path(__file__).resolve().parents[1] / "README.md"


def test_the_script_drapes_a_sheet_over_a_ball(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cmds.file(new=True, force=True)
    exec(re.search(r"```python\n(.*?)```", README.read_text(encoding="utf-8"), re.DOTALL)[1], {})
    cmds.file(new=True, force=True)
    heights = read_geometry("sheet.usdc").meshes[0].cache.samples[-1, :, 1]
    assert 0.24 < heights.max() < 0.28
    assert heights.min() < -0.1
