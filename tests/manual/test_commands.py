"""The commands and paths that the pages name are real."""

import re
import shlex

import pytest
import typer
from manual.pages import PAGES, ROOT, code_spans, shell_lines

from dgsim.cli.app import app

COMMANDS = typer.main.get_command(app).commands
OPTIONS = {
    name: {"--help", *(flag for option in command.params for flag in option.opts + option.secondary_opts)}
    for name, command in COMMANDS.items()
}
START = r"(?:dgsim|python start\.py)"
OWN_TO_START = {"test", "install", "COMMAND"}


def long_options(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))


def test_each_whole_command_line_is_accepted():
    lines = [(page, line) for page in PAGES for line in shell_lines(page) if re.match(f"{START} ", line)]
    assert len(lines) > 20
    for page, line in lines:
        name, *words = shlex.split(re.sub(rf"^{START} |\s+# .*", "", line))
        if name not in OWN_TO_START:
            try:
                COMMANDS[name].make_context(name, words)
            except (typer.TyperException, KeyError) as error:
                pytest.fail(f"{page}: {line}: {error!r}")


def test_each_option_in_the_text_exists():
    every = set().union(*OPTIONS.values())
    for page in PAGES:
        others = long_options(" ".join(line for line in shell_lines(page) if line.startswith("dask ")))
        for span in code_spans(page) + shell_lines(page):
            if (named := re.match(rf"{START} (\w+) ", span)) and named[1] not in OWN_TO_START:
                assert long_options(span.partition(" # ")[0]) <= OPTIONS[named[1]], (page, span)
            elif span.startswith("--") and page != "docs/performance.md":  # which has the benchmarks'
                assert long_options(span) <= every | others, (page, span)


def test_each_command_and_option_is_documented():
    text = "\n".join(PAGES.values())
    assert [name for name in COMMANDS if f"`dgsim {name}" not in PAGES["docs/command_line.md"]] == []
    for name, command in COMMANDS.items():
        for option in command.params:
            spellings = [flag for flag in option.opts + option.secondary_opts if flag.startswith("-")]
            if spellings:
                assert re.search(rf"(?<![\w-])({'|'.join(spellings)})(?![\w-])", text), (name, spellings)


def test_each_path_and_module_of_the_repository_exists():
    folders = "benchmarks|dgsim|docs|examples|tests|ui"
    missing = []
    for page in PAGES:
        for span in code_spans(page) + shell_lines(page):
            paths = re.findall(rf"(?<![\w./~])(?:{folders})/[\w./]*", span)
            paths += [name.replace(".", "/") for name in re.findall(r"python -m (benchmarks[\w.]*)", span)]
            missing += [
                (page, path)
                for path in paths
                if not any((ROOT / f"{path}{end}").exists() for end in ("", ".py"))
            ]
    assert missing == []


def test_each_module_that_the_architecture_names_exists():
    named = [span for span in code_spans("docs/architecture.md") if re.fullmatch(r"\w+/[\w/.]*", span)]
    assert len(named) > 20
    folders = [ROOT, ROOT / "dgsim", ROOT / "ui/dgsim_ui"]
    missing = {path for path in named if not any((folder / path).exists() for folder in folders)}
    assert missing <= {"build/site"}
