"""The list of subcommands, and how a command's end becomes an exit status."""

from __future__ import annotations

import io
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import dgsim
from dgsim.base.garbage import search_rarely
from dgsim.cli import check, demo, docs, drape, edit, info, playblast, run, script, wedge
from dgsim.cli.terminal import plain_notices, tell

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for subcommand in (
    drape.drape,
    run.run,
    wedge.wedge,
    playblast.playblast,
    check.check,
    edit.edit,
    info.info,
    demo.demo,
    docs.docs,
):
    app.command()(subcommand)
app.command(context_settings={"allow_interspersed_args": False})(script.script)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"dgsim {dgsim.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Simulate cloth in real fabric units."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line. The status is 0, 1 after a user's error, or 130 after Ctrl-C."""
    if arguments is None:
        prepare_process()
    words = sys.argv[1:] if arguments is None else arguments
    try:
        with plain_notices():
            # With None, Typer also expands wildcards, which no shell does on Windows.
            return app(arguments if words else ["--help"], prog_name="dgsim", standalone_mode=False) or 0
    except dgsim.DgsimError as error:
        tell(f"Error: {error}")
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "dgsim")
        fault = error.format_message()
        tell(f"Error: {fault}{'' if fault.endswith(('.', '?')) else '.'} See '{command} --help'.")
    return 1


def prepare_process() -> None:
    search_rarely()
    # A render farm stops a job with SIGTERM, which should keep the finished frames as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform == "win32":  # where Ctrl-Break is what one program can send to another
        signal.signal(signal.SIGBREAK, signal.default_int_handler)
    # A file's name may have letters that the output's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
