"""Commands that apply, save and list presets."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from dgsim.base.errors import DgsimError, MissingNameError, suggestion, warn
from dgsim.cmds.cloth import fabric
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.maya_presets import fitted_values, remove_other_elements, shipped_name
from dgsim.cmds.resolve import file_path, find_geometry, find_node, find_nodes, flattened, shapes_of
from dgsim.graph import Attribute, Compound, DagNode, FilePath, Float, Node, Plug, Shape, String, Time
from dgsim.graph.numbers import Number
from dgsim.graph.schema import NODE_TYPES
from dgsim.nodes.nucleus import Fabric, NCloth
from dgsim.nodes.nucleus.fabric_presets import PRESETS, preset_values
from dgsim.nodes.nucleus.strand_presets import STRAND_PRESETS
from dgsim.scene import presets
from dgsim.scene.cloth_presets import CLOTH_PRESETS
from dgsim.scene.presets import Preset, plain_name

_LENGTH = "scene units"
# These belong to one shot or one mesh, and would do harm on another.
_PARTICULAR = (
    *("enable", "spaceScale", "isDynamic", "active", "collisionLayer", "pinGroup", "pinAttribute"),
    *("attachAttribute", "initialVelocity", "initialSpin", "teleport", "playFromCache", "localSpaceOutput"),
)
_PARTICULAR_ENDINGS = ("Map", "MapType", "ColorSet", "Channel", "Frame")


@command(b="blend")
def applyPreset(node: Any = None, preset: Any = None, blend: float = 1) -> Any:
    """Set a node's attributes from a preset, and return the node. A simulated mesh stands for its body.

    `preset` is a name such as "heavyDenim", a .json file or one of Maya's .mel files. A cloth takes fabrics'
    presets too. `blend` below 1 goes only that far from the present values. With no node, this acts on the
    selection.
    """
    if preset is None:
        node, preset = None, node
    if not 0 <= blend <= 1:
        raise DgsimError(f"applyPreset: blend cannot be {blend:g}; give a value from 0 to 1.")
    targets = list(dict.fromkeys(map(_subject, find_nodes([node], or_selection="applyPreset"))))
    for target in targets:
        found = _find(preset, target)
        try:
            _apply(target, found, blend)
        except DgsimError as error:
            raise DgsimError(f"{found.origin}: {error}") from None
    return str(targets[0]) if len(targets) == 1 else list(map(str, targets))


@command(edits=False, at="attributes")
def savePreset(node: Any, preset: Any, attributes: Any = None) -> str:
    """Save a node's present settings under a name or in a .json file, and return the file's path.

    A cloth's fabric goes with it, and maps do not. `attributes` lists the only ones to save.
    """
    source, name = _subject(find_node(node)), str(file_path(preset))
    values, own_fabric = _settings(source), None
    if attributes is not None:
        plugs = [source[attribute] for attribute in flattened([attributes])]
        for plug in plugs:
            if not _is_plain(plug.attribute):
                raise DgsimError(f"{plug} cannot go in a preset; give settings that are numbers or text.")
        values = {plug.name: plug.get() for plug in plugs}
    elif isinstance(source, NCloth):
        own_fabric = _settings(link.node) if (link := source["fabric"].source) else {}
    path = Path(name) if _is_file(name) else presets.path_for_name(source.type_name, name)
    presets.write_preset(path, Preset(source.type_name, values, own_fabric, scene().settings.metres_per_unit))
    return str(path)


@command(edits=False)
def listPresets(node: Any = "nCloth") -> list[str]:
    """The names of the presets for a node or a node type: the built-in ones, then one's own."""
    is_type = isinstance(node, str) and node in NODE_TYPES
    return list(_known(node if is_type else _subject(find_node(node)).type_name))


def _subject(node: Node) -> Node:
    """The body that a mesh or a body's transform names, or else the node itself."""
    if isinstance(node, Shape) or shapes_of(node):
        try:
            return find_geometry(node).body or node
        except DgsimError:
            return node
    return node


def _is_file(name: str) -> bool:
    return name.lower().endswith(presets.EXTENSION)


def _known(type_name: str) -> dict[str, Preset | Path]:
    built_in: Mapping[str, Preset] = CLOTH_PRESETS if type_name == "nCloth" else {}
    if type_name == "fabric":
        built_in = {name: Preset("fabric", preset_values(name), origin=name) for name in PRESETS}
    if type_name == "nStrands":
        built_in = {
            name: Preset(type_name, values._asdict() | {"isCustom": False}, metres_per_unit=1, origin=name)
            for name, values in STRAND_PRESETS.items()
        }
    return {**built_in, **presets.saved_presets(type_name)}


def _find(given: Any, node: Node) -> Preset:
    if not isinstance(given, str | os.PathLike):
        raise DgsimError("applyPreset: no preset is given; name one, as in applyPreset('shirt', 'silk').")
    name = str(file_path(given))
    if name.lower().endswith(presets.MAYA_EXTENSION):
        shipped = plain_name(shipped_name(name) or "")
        if os.path.exists(name) or shipped not in map(plain_name, _known(node.type_name)):
            return presets.read_preset(Path(name))
        name = shipped
    elif _is_file(name):
        return presets.read_preset(Path(name))
    kinds = [node.type_name, "fabric"] if isinstance(node, NCloth) else [node.type_name]
    for kind in kinds:
        # One's own come last, and take the place of a built-in one of the same name.
        for known, preset in reversed(_known(kind).items()):
            if plain_name(known) == plain_name(name):
                return presets.read_preset(preset) if isinstance(preset, Path) else preset
    names = sorted({known for kind in kinds for known in _known(kind)})
    choices = f"The presets are {', '.join(names)}." if names else "Give a cloth, or a preset's .json file."
    raise MissingNameError(
        f"There is no {node.type_name} preset '{name}'.{suggestion(name, names)} {choices}"
    )


def _is_plain(attribute: Attribute) -> bool:
    if attribute.root.array or not (attribute.input and attribute.storable):
        return False
    if isinstance(attribute, Compound):
        return all(map(_is_plain, attribute.children))
    return isinstance(attribute, Number | String) and not isinstance(attribute, FilePath)


def _settings(node: Node) -> dict[str, Any]:
    def is_setting(attribute: Attribute) -> bool:
        is_particular = attribute.name in _PARTICULAR or attribute.name.endswith(_PARTICULAR_ENDINGS)
        is_placing = attribute in DagNode.schema.roots or (
            node.type_name != "transform" and attribute in NODE_TYPES["transform"].schema.roots
        )
        changes_nothing = attribute.inert or attribute.section == "Display"
        return not (is_particular or is_placing or isinstance(attribute, Time) or changes_nothing)

    attributes = filter(is_setting, filter(_is_plain, node.schema.roots))
    return {attribute.name: node[attribute.name].get() for attribute in attributes}


def _apply(node: Node, preset: Preset, blend: float) -> None:
    if preset.type_name == "fabric" and isinstance(node, NCloth):
        node = find_node(fabric(node))
    if preset.type_name not in node.type_names():
        raise DgsimError(f"it is for {preset.type_name} nodes, and {node} is {node.type_name}; use another.")
    metres = scene().settings.metres_per_unit
    skipped = []
    if blend >= 0.5:
        remove_other_elements(preset, node)
    for plug, given in (fitted_values if preset.is_mayas else _checked_values)(preset, node):
        for leaf, value in _leaves(plug, given):
            if leaf.attribute.unit == _LENGTH and isinstance(leaf.attribute, Float):
                value *= (preset.metres_per_unit or metres) / metres
            if not leaf.locked and not any(part.source for part in leaf.lineage()):
                leaf.set(_blended(leaf, value, blend))
            elif leaf.get() != value:
                skipped.append(leaf.name)
    if skipped:
        warn(f"{preset.origin} leaves {node}.{', '.join(skipped)} alone; unlock or disconnect to apply it.")
    if preset.fabric is not None and isinstance(node, NCloth):
        _apply_fabric(node, preset, blend)


def _checked_values(preset: Preset, node: Node) -> Iterator[tuple[Plug, Any]]:
    for name, given in preset.values.items():
        plug = node[name]
        if not _is_plain(plug.attribute):
            raise DgsimError(f"{plug} cannot be set by a preset; leave it out.")
        yield plug, plug.attribute.checked(given, plug)


def _apply_fabric(cloth: Node, preset: Preset, blend: float) -> None:
    """A fabric overrules the resistances, so a preset that has none takes the cloth's away."""
    if preset.fabric:
        _apply(cloth, attrs.evolve(preset, type_name="fabric", values=preset.fabric, fabric=None), blend)
    elif (source := cloth["fabric"].source) and blend >= 0.5:
        cloth["fabric"].disconnect()
        if isinstance(source.node, Fabric) and not source.node.outgoing():
            scene().delete([source.node])


def _leaves(plug: Plug, value: Any) -> list[tuple[Plug, Any]]:
    if not plug.children:
        return [(plug, value)]
    return [leaf for pair in zip(plug.children, value, strict=True) for leaf in _leaves(*pair)]


def _blended(plug: Plug, value: Any, blend: float) -> Any:
    if blend < 1 and isinstance(plug.attribute, Float):
        return plug.attribute.clamped(plug.get() + blend * (value - plug.get()))
    return value if blend >= 0.5 else plug.get()
