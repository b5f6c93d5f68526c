"""The base of forces that a plug-in writes in torch."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from dgsim.nodes.forces.base import OUT_FORCE, Force
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Values, sent_to
from dgsim.nodes.nucleus.forces import ForceDescription
from dgsim.solver.force_inputs import (
    BodyTensors,
    ScriptedForce,
)

if TYPE_CHECKING:
    import torch

__all__ = ["BodyTensors", "TorchForce", "Values", "force_input"]


def force_input(section: str = "Force", **options: Any) -> dict[str, Any]:
    """The options of a keyable attribute whose value `force` is given."""
    return sent_to(OUT_FORCE, section, **options)


class TorchForce(Force, type_name="torchForce", abstract=True):
    """A force that `force` works out before each frame, and that is held through the frame."""

    @staticmethod
    def force(body: BodyTensors, values: Values) -> torch.Tensor:
        """[n, 3] newtons, from these arguments alone. `values` are the attributes' by their long names."""
        raise NotImplementedError("the type defines no force(body, values)")

    @classmethod
    def effects(cls, force: ForceDescription, body: BodyDescription, setting: Setting) -> Iterator[object]:
        yield ScriptedForce(
            name=str(force.node),
            function=lambda tensors: cls.force(tensors, force.values),
            content=(cls.type_name, _source(cls.force), dict(force.values)),
            vertices=force.vertices,
            metres_per_unit=setting.space_scale,
        )


@functools.lru_cache(64)
def _source(function: Any) -> str:
    """Frames that other code made must not be taken for this one's."""
    try:
        return inspect.getsource(function)
    except (OSError, TypeError):
        return repr(function)
