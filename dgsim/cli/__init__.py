"""The `dgsim` command, one subcommand to a module.

A subcommand's module imports numpy and all that needs it inside its functions, so that help is quick.
"""

from dgsim.cli.app import main

__all__ = ["main"]
