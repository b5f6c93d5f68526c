"""Maya ASCII scenes of a given size, each made of one of the things that make real scenes large."""

from __future__ import annotations

from collections.abc import Callable

_UID = '\trename -uid "5F0A3C1E-4B7D-92E6-1C58-%012X";\n'
_CHANNELS = [kind + axis for kind in "trs" for axis in "xyz"]
_CUBE = """\tsetAttr -k off ".v";
\tsetAttr ".vir" yes;
\tsetAttr ".vif" yes;
\tsetAttr ".uvst[0].uvsn" -type "string" "map1";
\tsetAttr -s 14 ".uvst[0].uvsp[0:13]" -type "float2" 0.375 0 0.625 0 0.375
\t\t 0.25 0.625 0.25 0.375 0.5 0.625 0.5 0.375 0.75 0.625 0.75 0.375 1 0.625 1 0.875 0
\t\t 0.875 0.25 0.125 0 0.125 0.25;
\tsetAttr ".cuvs" -type "string" "map1";
\tsetAttr ".dcc" -type "string" "Ambient+Diffuse";
\tsetAttr ".covm[0]"  0 1 1;
\tsetAttr ".cdvm[0]"  0 1 1;
\tsetAttr -s 8 ".vt[0:7]"  %s;
\tsetAttr -s 12 ".ed[0:11]"  0 1 0 2 3 0 4 5 0 6 7 0 0 2 0 1 3 0 2 4 0
\t\t 3 5 0 4 6 0 5 7 0 6 0 0 7 1 0;
\tsetAttr -s 6 -ch 24 ".fc[0:5]" -type "polyFaces"
\t\tf 4 0 5 -2 -5\n\t\tmu 0 4 0 1 3 2\n\t\tf 4 1 7 -3 -7\n\t\tmu 0 4 2 3 5 4
\t\tf 4 2 9 -4 -9\n\t\tmu 0 4 4 5 7 6\n\t\tf 4 3 11 -1 -11\n\t\tmu 0 4 6 7 9 8
\t\tf 4 -12 -10 -8 -6\n\t\tmu 0 4 1 10 11 3\n\t\tf 4 10 4 6 8\n\t\tmu 0 4 12 0 2 13;
\tsetAttr ".cd" -type "dataPolyComponent" Index_Data Edge 0 ;
\tsetAttr ".cvd" -type "dataPolyComponent" Index_Data Vertex 0 ;
\tsetAttr ".pd[0]" -type "dataPolyComponent" Index_Data UV 0 ;
\tsetAttr ".hfd" -type "dataPolyComponent" Index_Data Face 0 ;
"""


def _node(kind: str, name: str, number: int, parent: str = "") -> str:
    return f'createNode {kind} -n "{name}{number}"' + (parent and f' -p "{parent}"') + f";\n{_UID % number}"


def _numbers(seed: int, count: int, digits: int = 8) -> str:
    return " ".join(
        f"{(seed * count + place + 1) * 0.6180339887498949 % 1:.{digits}g}" for place in range(count)
    )


def transform(n: int) -> str:
    placed = "".join(f'\tsetAttr ".{it}" -type "double3" {_numbers(n, 3, 17)} ;\n' for it in "tr")
    return _node("transform", "part", n, f"part{n - n % 100}" if n % 100 else "") + placed


def cube(n: int) -> str:
    shape = _node("mesh", "cubeShape", n, f"cube{n}") + _CUBE % _numbers(n, 24)
    shading = f'connectAttr "cubeShape{n}.iog" ":initialShadingGroup.dsm" -na;\n'
    return _node("transform", "cube", n) + shape + shading


def baked_joint(n: int) -> str:
    text = _node("joint", "joint", n)
    for axis in "xyz":
        keys = " ".join(f"{frame} {value}" for frame, value in enumerate(_numbers(n, 250, 17).split(), 1))
        text += _node("animCurveTA", f"turn_{axis}", n) + '\tsetAttr ".tan" 18;\n\tsetAttr ".wgt" no;\n'
        text += (
            f'\tsetAttr -s 250 ".ktv[0:249]" {keys};\nconnectAttr "turn_{axis}{n}.o" "joint{n}.r{axis}";\n'
        )
    return text


def skin(n: int) -> str:
    weights = (
        f'\tsetAttr -s 3 ".wl[{it}].w";\n\tsetAttr ".wl[{it}].w[0:1]" {_numbers(it, 2, 17)};\n'
        f'\tsetAttr ".wl[{it}].w[7]" {_numbers(it, 1, 17)};\n'
        for it in range(10_000)
    )
    return _node("skinCluster", "skinCluster", n) + "".join(weights)


def tweaks(n: int) -> str:
    offsets = (f'\tsetAttr ".pt[{2 * it}]" -type "float3" {_numbers(it, 3)} ;\n' for it in range(10_000))
    return _node("transform", "body", n) + _node("mesh", "bodyShape", n, f"body{n}") + "".join(offsets)


def blend_shape(n: int) -> str:
    vertices = " ".join(f'"vtx[{3 * it}:{3 * it + 1}]"' for it in range(500))
    targets = (
        f'\tsetAttr ".it[0].itg[{it}].iti[6000].ipt" -type "pointArray" 1000 {_numbers(it, 4000)} ;\n'
        f'\tsetAttr ".it[0].itg[{it}].iti[6000].ict" -type "componentList" 500 {vertices};\n'
        for it in range(12)
    )
    return _node("blendShape", "blendShape", n) + "".join(targets)


def unknown_node(n: int) -> str:
    values = (f'\tsetAttr ".setting{it}" {_numbers(n + it, 1, 17)};\n' for it in range(40))
    return _node("studioShader", "shader", n) + "".join(values)


def rig(n: int) -> str:
    """A control that drives twenty others through a node that only Maya has."""
    name, text = "character:left_arm_control", _node("blendMatrix", "character:left_arm_mixer", n)
    text += _node("transform", name, n)
    for it in range(min(n, 20)):
        text += f'connectAttr "{name}{n - it - 1}.wm" "character:left_arm_mixer{n}.tgt[{it}].tmat";\n'
    return text + (f'connectAttr "{name}{n // 2}.r" "{name}{n}.r";\n' if n else "")


def control(n: int) -> str:
    """With added attributes, locked channels and a key on each of the others."""
    name, text = f"hero:finger_control{n}", _node("transform", "hero:finger_control", n)
    for it in ("curl", "spread", "twist", "stretch"):
        text += f'\taddAttr -ci true -sn "{it}" -ln "{it}" -min -10 -max 10 -at "double";\n'
        text += f'\tsetAttr -k on ".{it}";\n'
    text += "".join(f'\tsetAttr -l on -k off ".{it}";\n' for it in ("v", "sx", "sy", "sz"))
    for it in ("tx", "ty", "tz"):
        text += _node("animCurveTL", f"finger_{it}", n) + '\tsetAttr ".tan" 18;\n\tsetAttr ".wgt" no;\n'
        text += (
            f'\tsetAttr ".ktv[0]"  1 {_numbers(n, 1, 17)};\nconnectAttr "finger_{it}{n}.o" "{name}.{it}";\n'
        )
    return text


def follower(n: int) -> str:
    name = "hero:left_arm_twist_joint"
    channels = _CHANNELS if n else []
    links = (f'connectAttr "{name}{n // 2}.{it}" "{name}{n}.{it}";\n' for it in channels)
    return _node("joint", name, n) + "".join(links)


def constrained(n: int) -> str:
    joint, node, target = f"hero:spine{n}", f"hero:spine_parentConstraint{n}", f"hero:spine{n // 2}"
    text = _node("joint", "hero:spine", n)
    if not n:
        return text
    text += _node("parentConstraint", "hero:spine_parentConstraint", n, joint)
    text += '\taddAttr -dcb 0 -ci true -k true -sn "w0" -ln "spineW0" -dv 1 -min 0 -at "double";\n'
    text += "".join(f'\tsetAttr -k off ".{it}";\n' for it in ["v", *_CHANNELS])
    for it in ("tg[0].tot", "tg[0].tor", "lr", "rst", "rsrr"):
        text += f'\tsetAttr ".{it}" -type "double3" {_numbers(n, 3, 17)} ;\n'
    links = [(f"{node}.c{it}", f"{joint}.{it}") for it in _CHANNELS[:6]] + [
        (f"{node}.w0", f"{node}.tg[0].tw")
    ]
    links += [(f"{joint}.{it}", f"{node}.c{it}") for it in ("ro", "pim", "rp", "jo")]
    links += [
        (f"{target}.{it}", f"{node}.tg[0].t{it}") for it in ("t", "rp", "r", "ro", "s", "pm", "jo", "is")
    ]
    return text + "".join(f'connectAttr "{source}" "{destination}";\n' for source, destination in links)


def reference_edits(n: int) -> str:
    """Each control is posed by three edits. It stands in the file itself, so that the scene is one file."""
    names = [f"hero:control{n}_{it}" for it in range(100)]
    edits = "".join(
        f'\n\t\t2 "|{name}" "{it}" " -type \\"double3\\" {_numbers(n + place, 3)}"'
        for place, name in enumerate(names)
        for it in ("translate", "rotate", "scale")
    )
    text = "".join(f'createNode transform -n "{name}";\n' for name in names) + _node("reference", "heroRN", n)
    return f'{text}\tsetAttr ".ed" -type "dataReferenceEdits" "heroRN{n}" "heroRN{n}" 300{edits};\n'


FORMS: dict[str, Callable[[int], str]] = {
    "Transforms": transform,
    "Cubes": cube,
    "Baked keys": baked_joint,
    "Skin weights, vertex by vertex": skin,
    "Tweaks, vertex by vertex": tweaks,
    "Blend shape targets": blend_shape,
    "Unknown nodes of 40 values": unknown_node,
    "Controls with added attributes and keys": control,
    "Reference edits": reference_edits,
    "Connections to unknown nodes": rig,
    "Connections between joints": follower,
    "Parent constraints": constrained,
}


def scene(part: Callable[[int], str], size: float) -> bytes:
    """As many parts as reach `size` bytes."""
    text, number = bytearray(b"//Maya ASCII 2024 scene\n"), 0
    while len(text) < size:
        text += part(number).encode()
        number += 1
    return bytes(text)
