"""The menus, as data. A new command takes one line here. A text such as "Edit/" is a separator."""

from __future__ import annotations

from functools import partial

import dgsim
from dgsim import cmds
from dgsim.base.units import FRAME_RATES, METRES_PER_UNIT
from dgsim.formats.extensions import GEOMETRY_EXTENSIONS
from dgsim.nodes.fixes.blend_shape import ORIGINS
from dgsim.nodes.nucleus.fabric_presets import PRESETS
from dgsim.nodes.nucleus.resolution import SHARES
from dgsim.nodes.nucleus.simulation_data import PREVIEW_COLORS
from dgsim.solver.events import EVENT_KINDS
from dgsim_ui.menus import operands as on
from dgsim_ui.menus import recipes
from dgsim_ui.menus.item import Item, Option

_IMAGES = "Images (*.png *.tif *.tiff *.exr *.jpg *.jpeg)"
_MAPS = "Maps (*.dgmap)"
_FABRICS = sorted(PRESETS)
_RATES = [f"{rate:g}fps" for rate in FRAME_RATES.values()]
_FRICTION = Option("friction", "number", 0.5, doc="0.5 suits cloth on skin. On Maya's 0.1 it slides off.")
_STRAND_PRESET = Option("preset", "choice", "Rope", ["Hair", "Rope", "Cable", "String"])
_METHOD = Option("method", "choice", choices=["index", "uv", "nearest"], hint="the best that fits")


def _choice(name: str, choices: object, label: str = "") -> Option:
    return Option(name, "choice", choices=choices, label=label, is_required=True)  # type: ignore[arg-type]


def _file(name: str, files: str, *, is_written: bool = False) -> Option:
    return Option(name, "save" if is_written else "open", files=files, label="File", is_required=True)


def _data_item(title: str, doc: str, **values: object) -> Item:
    perform = partial(recipes.set_on_bodies, values)
    return Item(
        f"nCloth/Simulation Data/{title}", "setAttr", on.deformables, offers=(), perform=perform, doc=doc
    )


def _blend_item(title: str, doc: str, **flags: object) -> Item:
    options = [Option("origin", "choice", choices=ORIGINS, hint="as suits the targets")]
    return Item(f"Fixes/{title}", "blendShape", on.targets_and_base, flags=flags, options=options,
                offers=["name"], perform=recipes.blend, doc=doc)  # fmt: skip


_CACHE = _file("path", "Caches (*.abc *.usd *.usda *.usdc *.usdz *.pc2 *.mdd *.xml *.obj *.fbx *.glb *.gltf)")
_NCACHE = "nCache (*.xml *.mcx *.mc)"
_NEW_NCACHE = [
    Option("path", "save", files=_NCACHE, label="File", is_required=True),
    Option("start", "number", label="First Frame", hint="the range's"),
    Option("end", "number", label="Last Frame", hint="the range's"),
    Option("format", "choice", "mcx", ["mcx", "mcc"]),
]
_LAST_KEPT = Option("frame", "number", label="Last Frame Kept", hint="the present one")
_OF_CACHE = [
    Option("units", "choice", choices=list(METRES_PER_UNIT), hint="the file's, or the scene's"),
    Option("upAxis", "choice", choices=["y", "z"], hint="the file's, or y"),
]
_ANY_MAP = _choice("attribute", lambda session: cmds.listMaps(*on.one_body(session), all=True), "Map")
_USED_MAP = _choice("attribute", lambda session: cmds.listMaps(*on.one_body(session)), "Map")
_PRESET = _choice("preset", lambda session: cmds.listPresets(on.objects(session)[0]))
_PLUGIN = _choice("plugin", lambda _: cmds.pluginInfo(query=True, listPlugins=True) or [], "Plug-in")
_NODE_TYPE = _choice("type", lambda _: [kind.type_name for kind in dgsim.node_types() if not kind.singleton])
_ATTRIBUTE_TYPE = Option(
    "attributeType", "choice", "double", ["double", "long", "bool", "enum"], label="Type"
)
_PRE_ROLL = [
    Option("frames", "number", 20, label="Blend", unit="frames", doc="From the rest pose to the first."),
    Option("settle", "number", 10, unit="frames", doc="For the cloth, after the blend."),
    Option("firstFrame", "number", hint="the shot's", doc="The frame at which the pre-roll ends."),
    Option(
        "restBody", "open", files="All files (*)", hint="the bind pose", doc="A file, or an object's name."
    ),
    Option(
        "units", "choice", choices=list(METRES_PER_UNIT), label="Its Unit", hint="the file's or the scene's"
    ),
    Option("upAxis", "choice", choices=["y", "z"], label="Its Up Axis", hint="the file's, or y"),
]
_EMISSION = [Option("rate", "number", 100, unit="1/s"), Option("speed", "number", hint="1")]
_SPRING, _MAGNET = ("sySpring", "spring force"), ("syMagnet", "magnet")
_Asking = partial(Item, asks=True)

# fmt: off
ITEMS: list[Item | str] = [
    _Asking("Edit/Rename", "rename", on.one_object, options=[Option("name", is_required=True)], offers=(),
            perform=recipes.positional("rename", "name"), doc="Give the selected node another name."),
    Item("Edit/Delete", "delete", on.objects, offers=(), shortcut="Del", frame_read=recipes.frame_kept),
    Item("Edit/Delete History", "delete", on.objects, flags={"constructionHistory": True},
         frame_read=recipes.frame_kept),
    Item("Edit/Duplicate", "duplicate", on.objects, offers=["name", "renameChildren"], shortcut="Ctrl+D",
         frame_read=recipes.frame_of_meshes),
    "Edit/",
    Item("Edit/Group", "group", on.objects, offers=["name"], shortcut="Ctrl+G",
         frame_read=recipes.frame_of_meshes),
    Item("Edit/Ungroup", "ungroup", on.objects, offers=()),
    Item("Edit/Parent", "parent", on.children_and_parent, offers=["relative"], shortcut="P"),
    Item("Edit/Unparent", "parent", on.objects, flags={"world": True}, offers=["relative"],
         shortcut="Shift+P"),
    Item("Edit/Center Pivot", "xform", on.objects, flags={"centerPivots": True}, offers=(),
         frame_read=recipes.frame_kept),
    Item("Edit/Freeze Transformations", "makeIdentity", on.objects, flags={"apply": True}, offers=()),
    _Asking("Edit/Replace Mesh", "replaceMesh", on.one_mesh, offers=["object"], perform=recipes.replace_mesh,
            options=[_file("path", f"Geometry (*{' *'.join(GEOMETRY_EXTENSIONS)})"), *_OF_CACHE],
            busy="Reading the mesh"),
    "Edit/",
    _Asking("Edit/Add Attribute", "addAttr", on.objects, flags={"keyable": True},
            options=[Option("longName", is_required=True), _ATTRIBUTE_TYPE, Option("defaultValue", "number")],
            offers=["shortName", "minValue", "maxValue", "enumName"]),
    _Asking("Edit/Apply Preset", "applyPreset", on.object_list, options=[_PRESET]),
    _Asking("Edit/Save Preset", "savePreset", on.one_object, options=[Option("preset", is_required=True)]),
    "Edit/",
    Item("Edit/Evaluate Selected", "dgeval", on.objects, offers=(), frame_read=recipes.frame_now),
    Item("Edit/Reload Files and Recompute", "dgdirty", flags={"allPlugs": True}),
    _Asking("Edit/Scene Units", "currentUnit", offers=(), options=[
        Option("linear", "choice", choices=list(METRES_PER_UNIT), label="Length", hint="as it is"),
        Option("time", "choice", choices=_RATES, label="Frame Rate", hint="as it is")]),
    _Asking("Edit/Plug-ins/Load", "loadPlugin", options=[_file("path", "Python (*.py)")], offers=(),
            perform=recipes.positional("loadPlugin", "path")),
    _Asking("Edit/Plug-ins/Unload", "unloadPlugin", options=[_PLUGIN],
            perform=recipes.positional("unloadPlugin", "plugin")),

    Item("Create/Plane", "polyPlane", node="polyPlane"),
    Item("Create/Cube", "polyCube", node="polyCube"),
    Item("Create/Sphere", "polySphere", node="polySphere"),
    Item("Create/Cylinder", "polyCylinder", node="polyCylinder"),
    Item("Create/Cone", "polyCone", node="polyCone"),
    Item("Create/Torus", "polyTorus", node="polyTorus"),
    "Create/",
    Item("Create/Rope", "createRope"),
    Item("Create/Hair", "growHair", on.scalp),
    "Create/",
    Item("Create/Empty Group", "createNode", leading=("transform",), offers=["name"]),
    Item("Create/Nucleus", "createNode", leading=("nucleus",), offers=["name"], perform=recipes.make_nucleus,
         doc="Make another solver. New cloth and colliders join the selected nucleus, or else the last."),
    _Asking("Create/Node", "createNode", options=[_NODE_TYPE], offers=["name"],
            perform=recipes.positional("createNode", "type")),
    "Create/",
    Item("Create/Wrap", "wrap", on.followers_and_driver, flags={"remove": None}, busy="Binding"),
    Item("Create/Remove Wrap", "wrap", on.meshes, flags={"remove": True}, offers=()),

    _Asking("nCloth/Make Cloth", "nCloth", on.plain_meshes, perform=recipes.make_cloth, also_runs=["fabric"],
            options=[Option("fabric", "choice", "cotton", [*_FABRICS, recipes.NO_FABRIC]), _FRICTION],
            doc="Make the selected meshes cloth. A fabric gives them a real weight and stiffness."),
    Item("nCloth/Make Soft Body", "nSoftBody", on.plain_meshes, options=[_FRICTION],
         perform=partial(recipes.make_bodies, "nSoftBody"),
         doc="Make the selected meshes elastic solids, such as flesh, jelly or foam. Each must be closed."),
    _Asking("nCloth/Make Strands", "nStrands", on.plain_curves, options=[_STRAND_PRESET],
            perform=partial(recipes.make_bodies, "nStrands"),
            doc="Make the selected curves strands. Hair has its roots pinned, and the others start free."),
    Item("nCloth/Make Collider", "nRigid", on.plain_meshes, options=[_FRICTION],
         perform=partial(recipes.make_bodies, "nRigid"),
         doc="Make the selected meshes colliders, which cloth rests on and never pushes back."),
    Item("nCloth/Make Dynamic Collider", "nDynamicCollider", on.plain_meshes, options=[_FRICTION],
         perform=partial(recipes.make_bodies, "nDynamicCollider"),
         doc="Make the selected meshes rigid bodies, which fall and tumble. Each must be closed."),
    Item("nCloth/Remove nCloth", "removeNCloth", on.bodies),
    Item("nCloth/Particles/Create Emitter", "emitter", perform=recipes.make_emitter, also_runs=["nParticle"],
         options=[Option("type", "choice", "omni", ["omni", "direction", "volume"]), *_EMISSION],
         doc="Make an emitter for the selected particles, or else for new ones."),
    Item("nCloth/Particles/Emit From Mesh", "emitter", on.emitting_mesh, flags={"type": "surface"},
         options=_EMISSION, perform=recipes.make_emitter,
         doc="Make the selected mesh emit from its surface, into the selected particles or else new ones."),
    _Asking("nCloth/Particles/Fill Mesh", "particleFill", on.one_mesh,
            perform=partial(recipes.make_bodies, "particleFill"),
            doc="Fill the selected closed mesh with new particles."),
    "nCloth/Particles/",
    Item("nCloth/Particles/Use Selected Emitter", "connectDynamic", on.emitters_and_particles, offers=(),
         perform=recipes.connect_emitters, doc="Make the selected emitters feed the selected particles."),
    Item("nCloth/Particles/Remove Selected Emitter", "connectDynamic", on.emitters_and_particles,
         flags={"delete": True}, perform=recipes.connect_emitters,
         doc="Stop the selected emitters from emitting into the selected particles."),
    "nCloth/",
    _Asking("nCloth/Fabric", "fabric", on.cloths, node="fabric", flags={"name": None},
            options=[Option("preset", "choice", choices=_FABRICS, hint="as it is")]),
    _Asking("nCloth/Resolution/Reduce", "setAttr", on.surface_bodies, perform=recipes.reduce, offers=(),
            options=[Option("resolution", "choice", "50%", list(SHARES))],
            doc="Solve a share of the triangles of the selected cloths and soft bodies. The detail follows."),
    Item("nCloth/Resolution/Use Custom Mesh", "setSimulationMesh", on.body_and_proxy, offers=(),
         doc="Solve a coarse mesh in place of a cloth or a soft body. Select the body, and then the mesh."),
    Item("nCloth/Resolution/Back to Full", "setSimulationMesh", on.surface_bodies, flags={"remove": True},
         doc="Solve the selected cloths and soft bodies on their own meshes again."),
    _data_item("Measure", "Measure the selected bodies' strain, stress and damage.", simulationData=True),
    _data_item("Stop Measuring", "Save the time and the memory that it takes.", simulationData=False),
    "nCloth/Simulation Data/",
    *(_data_item(f"Show {name}", f"Measure the selected bodies, and colour them by their {name.lower()}.",
                 simulationData=True, previewColor=name) for name in PREVIEW_COLORS[1:]),
    _data_item("Show Material", "Hide the selected bodies' heat maps.", previewColor="Material"),
    _Asking("nCloth/Start Frame", "setStartFrame", on.bodies),
    _Asking("nCloth/Pre-roll", "preRoll", on.character_and_garments, options=_PRE_ROLL, offers=(),
            busy="Posing the character"),
    Item("nCloth/Remove Pre-roll", "preRoll", on.meshes, flags={"remove": True}, offers=(),
         doc="Take the pre-roll off the selected character, or off the one that wears the selected cloth."),
    Item("nCloth/Initial State/Set From Current", "setInitialState", on.cloths_or_nuclei,
         frame_read=recipes.frame_now),
    Item("nCloth/Initial State/Relax", "relaxInitialState", on.cloths_or_nuclei, busy="Relaxing the cloth"),
    Item("nCloth/Initial State/Clear", "clearInitialState", on.cloths_or_nuclei),
    _Asking("nCloth/nCache/Create", "createNCache", on.deformables, options=_NEW_NCACHE,
            perform=partial(recipes.on_cache, "createNCache"), frame_read=recipes.last_cached_frame,
            offers=["step", "perFrame"], busy="Writing the cache"),
    _Asking("nCloth/nCache/Attach", "attachNCache", on.deformables, options=[_file("path", _NCACHE)],
            perform=partial(recipes.on_cache, "attachNCache")),
    Item("nCloth/nCache/Delete", "deleteNCache", on.deformables),
    "nCloth/",
    Item("nCloth/Share Settings", "shareSettings", on.meshes, flags={"remove": None}),
    Item("nCloth/Stop Sharing Settings", "shareSettings", on.bodies, flags={"remove": True}, offers=()),
    Item("nCloth/Merge Seams", "mergeSeams", on.cloths),
    _Asking("nCloth/Burst on Event", "trigger", on.emitter, perform=recipes.trigger,
            options=[Option("kind", "choice", "contact", EVENT_KINDS)],
            doc="Make the selected emitter release a burst at each event of the selected body, or of any."),
    Item("nCloth/New Random Seed", "resetSimulation", on.nuclei),

    Item("Constraints/Pin", "pin", on.cloth_vertices),
    Item("Constraints/Skeleton", "addSkeleton", on.flesh_and_bones),

    "Forces/",
    Item("Forces/Assign to Selected", "connectDynamic", on.forces_and_cloth, offers=(),
         perform=recipes.connect_forces),
    Item("Forces/Remove from Selected", "connectDynamic", on.forces_and_cloth, flags={"delete": True},
         perform=recipes.connect_forces),
    "Forces/",
    Item("Forces/Add to Spring", "addSpring", partial(on.one_of_and_cloth, *_SPRING)),
    Item("Forces/Set Magnet's Vertices", "setVertexMagnet", partial(on.one_of_and_cloth, *_MAGNET)),
    Item("Forces/Select Magnet's Vertices", "getVertexMagnet", partial(on.one_of, *_MAGNET),
         flags={"select": True}),

    Item("Smoke/Create Pyro", "pyro", node="pyro", perform=partial(recipes.make_bodies, "pyro"),
         offers=["name", "resolution", "gridMode", "fire", "useColor"],
         doc="Give the selected nucleus, or else the last, a box of smoke and fire. It is 2 m a side."),
    Item("Smoke/Create Source", "pyroSource", on.pyro, node="pyroSource",
         offers=["name", "volumeShape", "density", "temperature", "fuel"],
         doc="Add a source of smoke, heat and fuel to the selected pyro, near its floor."),
    "Smoke/",
    *(Item(f"Smoke/{title}", "setAttr", on.meeting_smoke, offers=(), doc=doc,
           perform=partial(recipes.set_on_bodies, {"pyroInteraction": is_on})) for title, is_on, doc in [
        ("Interact With Smoke", True, "Make the selected bodies and the gas push each other."),
        ("Ignore Smoke", False, "Let the gas pass through the selected bodies.")]),

    _Asking("Maps/From Image", "setMap", on.one_body, options=[_ANY_MAP, _file("file", _IMAGES)], offers=()),
    _Asking("Maps/From Vertex Group", "setMap", on.one_body, offers=["black", "white"],
            options=[_ANY_MAP, _choice("vertexGroup", recipes.vertex_groups)]),
    _Asking("Maps/Convert to Per-Vertex", "convertMap", on.one_body, options=[_USED_MAP], offers=()),
    _Asking("Maps/Convert to Texture", "convertMap", on.one_body,
            options=[_USED_MAP, _file("file", "Images (*.png *.tif *.tiff *.exr)", is_written=True)]),
    _Asking("Maps/Remove Map", "removeMap", on.one_body, options=[_USED_MAP]),
    "Maps/",
    _Asking("Maps/Make Vertex Group", "setVertexGroup", on.mesh_vertices, perform=recipes.make_group,
            options=[Option("weights", "number", label="Weight", hint="1")]),
    _Asking("Maps/Remove Vertex Group", "removeVertexGroup", on.one_mesh,
            options=[_choice("name", recipes.vertex_groups, "Group")]),
    "Maps/",
    _Asking("Maps/Save Maps", "saveMaps", on.one_mesh, options=[_file("path", _MAPS, is_written=True)]),
    _Asking("Maps/Load Maps", "loadMaps", on.one_mesh, options=[_file("path", _MAPS), _METHOD]),
    Item("Maps/Transfer Maps", "transferMaps", on.source_and_target, options=[_METHOD]),
    "Maps/",

    _Asking("Fixes/New Take From Cache", "newTake", options=[_CACHE, _LAST_KEPT, *_OF_CACHE],
            perform=partial(recipes.on_cache, "newTake"), offers=["frameOffset"], busy="Reading the cache",
            doc="Keep a cache up to a frame, and simulate on from its positions and velocities there. It "
            "acts on the selected bodies, or else on all that the cache holds."),
    _Asking("Fixes/Play Cache as Collider", "playCache", options=[_CACHE, *_OF_CACHE], offers=["frameOffset"],
            perform=partial(recipes.on_cache, "playCache"), busy="Reading the cache",
            doc="Play a cache in place of the selected bodies, or else of all that it holds. The others meet "
            "them as colliders."),
    Item("Fixes/Remove Take", "removeTake", on.deformables,
         doc="Simulate the selected bodies from their start again."),
    "Fixes/",
    _Asking("Fixes/Import Take", "importTake", options=[_CACHE, *_OF_CACHE], offers=["name", "frameOffset"],
            perform=partial(recipes.on_cache, "importTake"), busy="Reading the cache"),
    _Asking("Fixes/Compare With Take", "compareTakes", offers=["spacing", "colliders"],
            options=[_CACHE, Option("axis", "choice", "x", ["x", "y", "z"])], busy="Reading the cache",
            perform=recipes.positional("compareTakes", "path")),
    Item("Fixes/Stop Comparing", "compareTakes", flags={"remove": True}, offers=(),
         doc="Delete the takes that stand beside the scene."),
    "Fixes/",
    Item("Fixes/Attract to Target", "attractTo", on.body_and_target, offers=["strength"]),
    Item("Fixes/Remove Attract Target", "attractTo", on.deformables, flags={"remove": True}, offers=()),
    "Fixes/",
    _blend_item("Blend Shape", "Blend the last selected mesh towards the others, after its solver."),
    _blend_item("Blend Shape Before Solver", "Blend the last selected mesh's input towards the others.",
                before=True),
    Item("Fixes/Sculpt at This Frame", "blendShape", on.targets_and_base, offers=["name"],
         perform=recipes.sculpt_here, frame_read=recipes.frame_now,
         doc="Add how a sculpt differs from the mesh at this frame. Select the sculpt, and then the mesh."),
    Item("Fixes/Smooth", "smooth", on.meshes),
    Item("Fixes/Push Out", "pushOut", on.mesh_and_obstacles),
]
# fmt: on
