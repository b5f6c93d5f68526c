"""Hooks for mkdocs, which list the reference's pages and show the source files that pages link to."""

from __future__ import annotations

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.utils import get_relative_url

DOCS = Path(__file__).resolve().parent
SOURCE_LINK = re.compile(r"(?<=\]\()\.\./[\w./]+\.py(?=\))")


def on_config(config: MkDocsConfig) -> None:
    (section,) = (entry["Attribute reference"] for entry in config.nav if "Attribute reference" in entry)
    names = sorted((page.stem for page in (DOCS / "attribute_reference").glob("*.md")), key=str.lower)
    section += [{name: f"attribute_reference/{name}.md"} for name in names if name != "index"]


def on_files(files: Files, config: MkDocsConfig) -> None:
    for page in files.documentation_pages():
        text = page.content_string
        for link in set(SOURCE_LINK.findall(text)):
            source = (DOCS / page.src_uri).parent.joinpath(link).resolve()
            if source.is_file():  # otherwise mkdocs reports the link
                target = get_relative_url(_source_page(source, files, config), page.src_uri)
                text = text.replace(f"]({link})", f"]({target})")
        page.content_string = text


def _source_page(source: Path, files: Files, config: MkDocsConfig) -> str:
    name = source.relative_to(DOCS.parent).as_posix()
    address = f"source/{name}.md"
    if address not in files.src_uris:
        content = f"# {name}\n\n```python\n{source.read_text('utf-8')}```\n"
        files.append(File.generated(config, address, content=content, inclusion=InclusionLevel.NOT_IN_NAV))
    return address
