"""`dgsim docs`: the attribute reference, from the schemas of the node types."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from dgsim.base.errors import DgsimError
from dgsim.base.files import atomic_path
from dgsim.base.wording import counted
from dgsim.cli import options


def docs(
    folder: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where to put the pages.")
    ] = Path("docs/attribute_reference"),
    plugins: options.PluginOption = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if the pages are out of date.")
    ] = False,
) -> None:
    """Write the attribute reference: a Markdown page for each node type, and an index."""
    from dgsim.cli.reference import MARK, documented_types, pages

    options.load_plugins(plugins)
    wanted = pages(documented_types(), {path.name for path in folder.glob("images/*")})
    try:
        present = {path.name: path.read_text("utf-8", "replace") for path in folder.glob("*.md")}
        ours = {name for name, text in present.items() if text.startswith(MARK)}
        stale = sorted(name for name in ours | set(wanted) if present.get(name) != wanted.get(name))
        if check and stale:
            raise DgsimError(f"{folder}: {', '.join(stale)} out of date; run 'dgsim docs' to write them.")
        if others := [name for name in stale if name in present and name not in ours]:
            raise DgsimError(f"{folder / others[0]}: dgsim did not write it; move it, or use another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for name in stale:
            if name in wanted:
                with atomic_path(folder / name) as scratch:
                    scratch.write_text(wanted[name], "utf-8", newline="\n")
            else:
                (folder / name).unlink()
    except OSError as error:
        raise DgsimError(f"{folder}: cannot use this folder ({error.strerror}); give another.") from None
    print(f"{folder} has {counted(len(wanted), 'page')}; {len(stale) or 'none'} changed.")
