"""What `--profile` prints."""

from __future__ import annotations

from typing import Any

from dgsim.base.profile import Profile

_NAMED_PASSES = 3


def profile_values(profile: Profile) -> list[dict[str, Any]]:
    """The stages, and the passes of each, with the slowest first."""
    whole = sum(profile.seconds.values())

    def passes_of(stage: str) -> list[dict[str, Any]]:
        passes = sorted(profile.passes.get(stage, {}).items(), key=lambda item: -item[1].seconds)
        return [{"name": name, "seconds": round(own.seconds, 6), "runs": own.runs} for name, own in passes]

    return [
        {"stage": name, "seconds": round(own, 6), "share": round(own / whole, 4), "passes": passes_of(name)}
        for name, own in sorted(profile.seconds.items(), key=lambda item: -item[1])
    ]


def profile_table(profile: Profile, frames: int) -> str:
    rows = [("Stage", "Seconds", "ms a frame", "Share", "Slowest passes")]
    for own in profile_values(profile):
        slowest = ", ".join(one["name"].replace("_", " ") for one in own["passes"][:_NAMED_PASSES])
        figures = (
            f"{own['seconds']:.2f}",
            f"{1e3 * own['seconds'] / frames:.1f}",
            f"{100 * own['share']:.1f} %",
        )
        rows.append((own["stage"], *figures, slowest))
    width = max(len(row[0]) for row in rows)
    return "\n".join(f"{a:{width}}  {b:>8}  {c:>10}  {d:>6}  {e}".rstrip() for a, b, c, d, e in rows)
