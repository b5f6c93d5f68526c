"""What `checkScene` returns, in words."""

from __future__ import annotations

from typing import Any

from dgsim.base.wording import counted, duration

_LONG_SECONDS, _MUCH_MEMORY = 600, 4e9  # from which a remedy is offered


def tally(findings: list[dict[str, Any]]) -> str:
    levels = [finding["level"] for finding in findings]
    counts = [counted(levels.count(level), level) for level in ("error", "warning") if level in levels]
    return " and ".join(counts) or "nothing wrong"


def cost_rows(cost: dict[str, Any] | None) -> dict[str, str]:
    if cost is None:
        return {"Time": "unknown, as no cloth can be simulated"}
    rows = {"Time": "not measured"}
    if (seconds := cost["seconds"]) is not None:
        rows["Time"] = (
            f"about {duration(seconds)} for {counted(cost['frames'], 'frame')}, going by the first "
            f"{cost['timed_frames'] + 1}; later contact adds to it"
        )
        if seconds > _LONG_SECONDS:
            rows["Time"] += ". To shorten it, set solverQuality to draft or use coarser meshes"
    kept, total = f"{cost['kept_bytes'] / 1e6:,.1f} MB of kept frames", cost["memory_bytes"]
    rows["Memory"] = (
        f"{'about' if cost['substeps'] else 'at least'} {total / 1e6:,.0f} MB, with {kept}"
        if total
        else f"{kept}, besides the solver's"
    )
    if total and total > _MUCH_MEMORY:
        rows["Memory"] += ". To lessen it, use coarser meshes or a lower colliderResolution"
    return rows
