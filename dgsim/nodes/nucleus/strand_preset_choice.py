"""The attribute that names the preset whose values strands have, and that gives them another's."""

from __future__ import annotations

import math
from typing import Any

from dgsim.base.errors import warn
from dgsim.graph import Bool, Context, Enum, Plug
from dgsim.nodes.nucleus.links import Section, own
from dgsim.nodes.nucleus.strand_presets import STRAND_PRESETS

_CUSTOM = "Custom"
_LABELS = (_CUSTOM, *STRAND_PRESETS)
_TELLING = ("radius", "density", "stretchStiffness", "bendingStiffness", "twistStiffness", "damping")


def _values(name: str, metres_per_unit: float) -> dict[str, Any]:
    preset = STRAND_PRESETS[name]
    return preset._asdict() | {"radius": preset.radius / metres_per_unit}


def _choose(plug: Plug, number: int) -> None:
    node, name = plug.node, _LABELS[number]
    node["isCustom"] = name == _CUSTOM
    if name == _CUSTOM:
        return
    skipped = []
    for attribute, value in _values(name, node.graph.settings.metres_per_unit).items():
        if not (node[attribute].locked or node[attribute].source):
            node[attribute] = value
        else:
            skipped.append(attribute)
    if skipped:
        warn(f"{name} leaves {node}.{', '.join(skipped)} alone; unlock or disconnect to apply it.")


class StrandPresetChoice(Section):
    is_custom = Bool("iscu", hidden=True, connectable=False, doc="Custom was chosen, and no preset since.")
    material_preset = Enum(
        "mtps",
        labels=_LABELS,
        section="Material",
        affected_by=[is_custom, *map(own, _TELLING)],
        setter=_choose,
        doc="Setting a preset gives the strands its material, friction and pins. Custom changes nothing, and "
        "is also what this reads once a value of this section has been tuned.",
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is not self.material_preset:
            return super().compute(plug, context)
        for name in () if context[self.is_custom] else STRAND_PRESETS:
            values = _values(name, context.settings.metres_per_unit)
            if all(math.isclose(context[key], values[key], rel_tol=1e-6) for key in _TELLING):
                return _LABELS.index(name)
        return 0
