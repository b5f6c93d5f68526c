"""Every error that a user can cause, and the project's warning."""

from __future__ import annotations

import difflib
import warnings
from collections.abc import Iterable


class DgsimError(RuntimeError):
    """Something that the user can put right. The message names the place and the remedy."""


class MissingNameError(DgsimError, ValueError):
    """No node, attribute, type or preset has this name, or several do."""


class FlagError(DgsimError, TypeError):
    """A command was given a flag or an argument that it does not take."""


class SimulationError(DgsimError):
    """A simulation could not reach a frame. Earlier frames stay valid."""


class CannotResumeError(DgsimError):
    """What an earlier run left is damaged, or came from other inputs. Starting afresh would work."""


class DgsimWarning(UserWarning):
    """The work went on, but the user should know how."""


def warn(message: str) -> None:
    warnings.warn(message, DgsimWarning, stacklevel=3)


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to `name`, with a leading space; or nothing."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
