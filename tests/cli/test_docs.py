import re
from pathlib import Path

import dgsim
from dgsim import cmds
from dgsim.cli import main

ROOT = Path(__file__).parents[2]


def rows(path):
    """The cells of a page's tables, by the attribute's long name."""
    lines = [line.split(" | ") for line in Path(path).read_text("utf-8").splitlines()]
    return {re.search(r"`(\w+)`", cells[0])[1]: cells for cells in lines if "(`" in cells[0] and cells[1:]}


def test_every_type_has_a_linked_page_with_every_attribute(studio):
    assert studio.call("docs -o out").status == 0
    index = Path("out/index.md").read_text("utf-8")
    for kind in dgsim.node_types():
        if kind.__module__.startswith("dgsim."):
            assert f"[{kind.type_name}]({kind.type_name}.md)" in index
            table = rows(f"out/{kind.type_name}.md")
            assert sorted(table) == sorted(attribute.name for attribute in kind.attributes)
            assert {len(cells) for cells in table.values()} == {7}
    cloth = rows("out/nCloth.md")
    flags = "output, input, connectable, storable, keyable"
    assert cloth["thickness"][:6] == ["| `thickness` (`thss`)", "float", "0.1", "≥ 0", "scene units", flags]
    assert cloth["collisionFlag"][2:4] == ["3 (Face)", "1 (Vertex), 2 (Edge), 3 (Face)"]
    assert "No effect" in cloth["currentTime"][6]


def test_a_plugin_is_documented_and_its_page_goes_with_it(studio):
    try:
        assert main(["docs", "-o", "out", "--plugin", str(ROOT / "examples" / "ripple.py")]) == 0
    finally:
        cmds.unloadPlugin("ripple")
    assert rows("out/ripple.md")["frequency"][1:5] == ["double", "1", "≥ 0", "Hz"]
    assert "## Plug-in `ripple`" in Path("out/index.md").read_text("utf-8")
    result = studio.call("docs -o out --check")
    assert result.status == 1
    assert "index.md, ripple.md out of date" in result.err
    Path("out/notes.md").write_text("mine")
    assert studio.call("docs -o out").status == studio.call("docs -o out --check").status == 0
    assert not Path("out/ripple.md").exists()
    assert Path("out/notes.md").read_text() == "mine"


def test_a_file_that_it_did_not_write_is_not_replaced(studio):
    Path("index.md").write_text("mine")
    result = studio.call("docs -o .")
    assert (result.status, Path("index.md").read_text()) == (1, "mine")
    assert "index.md: dgsim did not write it" in result.err
    assert "cannot use this folder" in studio.call("docs -o index.md").err


def test_the_reference_in_the_repository_is_up_to_date(capsys):
    status = main(["docs", "--check", "-o", str(ROOT / "docs" / "attribute_reference")])
    assert status == 0, capsys.readouterr().err
