"""Commands for maps and vertex groups."""

__all__: list[str] = []
