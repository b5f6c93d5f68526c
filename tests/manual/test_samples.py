"""Every page's samples run in order, in one scene. A block that opens with `# name.py` is saved as that."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from manual.inputs import INPUTS
from manual.pages import PAGES, fenced, shell_lines

from dgsim import cmds, mel
from dgsim.cli import main
from dgsim.formats import read_geometry

RUN = ("python", "mel")
PARSED = {"json": json.loads, "toml": tomllib.loads}


@pytest.fixture(autouse=True)
def empty_folder(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    cmds.file(new=True, force=True)
    mel.reset()
    for name in cmds.pluginInfo(query=True, listPlugins=True) or ():
        cmds.unloadPlugin(name)


def run_samples(page):
    names = {"__name__": "example", **(INPUTS.get(page, dict)() or {})}
    for number, (language, text) in enumerate(fenced(page), 1):
        if saved := re.match(r"# (\w+\.py)\n", text):
            Path(saved[1]).write_text(text, "utf-8")
        elif language == "python":
            exec(compile(text, f"{page}, block {number}", "exec"), names)
        elif language == "mel":
            mel.eval(text)
        elif language in PARSED:
            PARSED[language](text)


# These two have tests of their own, below.
@pytest.mark.parametrize("page", sorted(set(filter(fenced, PAGES)) - {"README.md", "docs/writing_a_node.md"}))
def test_the_samples_run_and_their_assertions_hold(page):
    run_samples(page)


def test_the_readme_drapes_a_sheet_over_a_ball():
    run_samples("README.md")
    heights = read_geometry("sheet.usdc").meshes[0].cache.samples[-1, :, 1]
    assert 0.24 < heights.max() < 0.28
    assert heights.min() < -0.1


def test_the_new_node_also_works_on_the_command_line():
    page = "docs/writing_a_node.md"
    run_samples(page)
    for line in shell_lines(page):
        cmds.file(new=True, force=True)
        cmds.unloadPlugin("bob")
        assert main(line.split()[1:]) == 0
    assert read_geometry("shake.usdc").meshes[0].cache.samples[17, 0, 1] == pytest.approx(-0.2)
    assert "waveHeight" in Path("reference/bob.md").read_text("utf-8")


def test_no_script_is_in_a_block_that_does_not_run():
    for page in PAGES:
        assert {language for language, _ in fenced(page)} <= {*RUN, *PARSED, "sh", "text"}, page
        assert not [
            line for line in shell_lines(page) if re.search(r"^(cmds\.|mel\.|from |import )|;$", line)
        ]
