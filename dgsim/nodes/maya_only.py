"""Declaring an attribute that exists only so that Maya's scenes and scripts may set it."""

from __future__ import annotations

from typing import Any


def maya_only(reason: str, **options: Any) -> dict[str, Any]:
    """The attribute's options. `reason` says why it has no effect."""
    return {"inert": reason, "section": "Maya Only", **options}
