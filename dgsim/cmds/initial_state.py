"""Commands for the state in which a cloth starts."""

__all__: list[str] = []
