"""The hand-written pages, and the code in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
WRITTEN = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in sorted(WRITTEN)
    if path.parent.name != "attribute_reference"
}
_FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def fenced(page):
    """The language and the text of each block."""
    return _FENCE.findall(PAGES[page])


def prose(page):
    return _FENCE.sub("", PAGES[page])


def shell_lines(page):
    blocks = re.findall(r"(?<=\n\n)(?: {4}.*\n)+", prose(page))
    blocks += [text for language, text in fenced(page) if language == "sh"]
    return [line.strip() for block in blocks for line in block.splitlines()]


def code_spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]
