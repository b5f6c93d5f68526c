"""From a body's map plugs to the solver."""

import numpy as np
import pytest
from maps.map_scenes import close, cloth, mesh, texture, unit_uvs
from nodes.nucleus.cloth_scenes import afresh, at, grid, key, set_all, table

import dgsim
from dgsim import DgsimError, cmds
from dgsim.base.errors import FlagError
from dgsim.nodes.maps.varied import Textured

U, V = unit_uvs().T
CONTACT = {name: name for name in ("thickness", "friction", "bounce", "stickiness", "adhesion")}
CONTACT["collideStrength"] = "strength"


@pytest.mark.parametrize("make", [cmds.nCloth, cmds.nRigid])
@pytest.mark.parametrize("name", CONTACT)
def test_contact_maps_reach_the_solver(make, name, sent):
    body = make(mesh())
    cmds.setAttr("nucleus1.spaceScale", 0.1)
    cmds.setAttr(f"{body}.{name}", 0.5)
    cmds.setMap(body, name, U)
    close(getattr(sent(body).surface, CONTACT[name]), U * (0.05 if name == "thickness" else 0.5))


def test_the_type_chooses_the_map(sent):
    body = cloth()
    set_all(body, friction=2, staticFriction=3, frictionMap=0.25, frictionPerVertex=U)
    assert sent(body).surface.friction == 2
    cmds.connectAttr(texture("ramp")["outAlpha"], f"{body}.frictionMap")
    for kind, scale in enumerate([1, U, V]):
        cmds.setAttr(f"{body}.frictionMapType", kind)
        close(sent(body).surface.friction, 2 * scale)
        close(sent(body).surface.static_friction, 3 * scale)
    cmds.delete("ramp1")
    assert sent(body).surface.friction == 2


def test_a_connected_number_is_a_uniform_map_that_stops_at_zero(sent):
    body = cloth()
    key(f"{body}.frictionMap", {1: 2, 4: -1})
    close([sent(body, frame).surface.friction for frame in (1, 2, 4)], np.outer([0.2, 0.1, 0], np.ones(25)))
    cmds.setAttr(f"{body}.frictionMap", 0.5)
    close(cmds.getMap(body, "friction"), 0.5)


def test_a_product_stops_at_the_attributes_maximum(sent):
    body = cloth()
    cmds.setMap(body, "collideStrength", 2 * U)
    close(sent(body).surface.strength, np.minimum(2 * U, 1))


@pytest.mark.parametrize(
    ("flags", "weights"),
    [
        ({"vertexGroup": "hem"}, V),
        ({"pointAttribute": "wear"}, U * V),
        ({"pointAttribute": "flow", "channel": "G"}, V),
        ({"colorSet": "paint", "channel": "B"}, 1 - U),
    ],
)
def test_a_deformable_map_replaces_the_value(flags, weights, sent):
    paint = np.stack([U, V, 1 - U], 1)
    body = cloth(attributes={"wear": U * V, "flow": unit_uvs()}, colorSets={"paint": paint})
    cmds.setVertexGroup(body, "hem", weights=V)
    cmds.setAttr(f"{body}.bounce", 0)
    cmds.setMap(body, "bounce", black=0.9, white=0.1, **flags)
    close(sent(body).surface.bounce, 0.9 - 0.8 * weights)


def test_a_deformable_map_is_shared_keyed_and_saved(sent, tmp_path):
    first, second = cloth(), cmds.nRigid(mesh(name="floor"))
    shared = dgsim.create_node("deformableMap", vertexGroup="wet")
    key(shared["white"], {1: 1, 3: 3})
    for body, weights in (first, U), (second, V):
        cmds.setVertexGroup(body, "wet", weights=weights)
        for name in ("friction", "adhesion"):
            cmds.connectAttr(shared["value"], f"{body}.{name}Map")
    with pytest.raises(DgsimError, match="types are incompatible"):
        cmds.connectAttr(shared["value"], f"{first}.bounce")
    cmds.file(cmds.file(tmp_path / "a.dgs", save=True), open=True)
    for body, weights in (first, U), (second, V):
        close([sent(body, 2).surface.friction, sent(body, 2).surface.adhesion], [2 * weights] * 2)


def test_a_still_texture_is_read_once_on_a_moving_mesh_beside_a_keyed_map(monkeypatch):
    body, reads, read = cloth(), [], Textured.at_vertices
    monkeypatch.setattr(Textured, "at_vertices", lambda self, mesh: reads.append(1) or read(self, mesh))
    cmds.animatePoints(body, [grid(5, size)[0] for size in (1, 2, 3, 4)])
    cmds.setVertexGroup(body, "hem", [0])
    key("sheet.translateX", {1: 0, 4: 1})
    key(f"{body}.bounceMap", {1: 0, 4: 1})
    cmds.setMap(body, "friction", texture=texture("noise", {}))
    states = [cmds.getAttr(f"{body}.currentState", time=frame) for frame in (1, 2, 3, 4)]
    assert len(reads) == 1 and len({id(state.mapped("friction", 0.1)) for state in states}) == 1


def test_an_animated_map_changes_only_the_frames_that_it_reaches():
    body = cloth()
    ramp = texture("ramp", alphaGain=0, alphaOffset=1)
    cmds.setMap(body, "pinStrength", texture=ramp)
    key(ramp["alphaGain"], {1: 0, 3: -1}, "step")
    assert np.array_equal(at(2), at(1))
    let_go = at(6)
    assert np.array_equal(let_go[V == 0], at(1)[V == 0]) and let_go[V == 1, 1].max() < -0.05
    assert np.array_equal(let_go, afresh(6))


def test_cloth_lies_on_a_thickness_map_and_falls_through_where_collision_is_painted_away():
    floor = cmds.nRigid(mesh(name="floor", size=2, height=-0.06))
    cmds.setAttr(f"{floor}.thickness", 0.04)
    cmds.setMap(floor, "thickness", np.where(U < 0.5, 1, 0.25))
    cmds.setMap(floor, "collideStrength", V < 0.6)
    for name, x, z in ("thick", -0.75, -0.7), ("thin", 0.75, -0.7), ("lost", 0, 0.75):
        set_all(cloth(3, name=name, size=0.1), thickness=0.005)
        set_all(name, translateX=x, translateZ=z)
    close(at(10, "thick")[:, 1], -0.06 + 0.045, 2e-3)
    close(at(10, "thin")[:, 1], -0.06 + 0.015, 2e-3)
    assert at(10, "lost")[:, 1].max() < -0.1


def test_a_reduced_collider_keeps_each_kept_vertexs_value(monkeypatch):
    from dgsim.solver.simulator import Simulator

    ball = cmds.polySphere(radius=0.2)[0]
    skin, heights = cmds.nRigid(ball), cmds.points(ball)[:, 1]
    cmds.setAttr(f"{skin}.colliderResolution", "25%")
    for name in ("friction", "thickness"):
        cmds.setMap(skin, name, 1 + heights)
    cloth(height=0.5)
    seen, step = [], Simulator.step
    monkeypatch.setattr(Simulator, "step", lambda *given: seen.append(given[3].bodies[1]) or step(*given))
    at(2)
    kept_heights, surface = seen[0].points[:, 1], seen[0].surface
    assert len(kept_heights) < len(heights) / 3
    close(surface.friction, 0.1 * (1 + kept_heights))
    assert (surface.thickness >= cmds.getAttr(f"{skin}.thickness") * (1 + kept_heights) - 1e-9).all()


def test_painting_goes_over_the_present_map():
    body = cloth()
    cmds.setMap(body, "fron", [3, 2], vertices=[7, 1])
    assert cmds.getMap(body, "frictionMap")[[0, 1, 7]].tolist() == [1, 2, 3]
    cmds.setMap(body, "friction", texture=texture("ramp", {}))
    cmds.setMap(body, "friction", 5, vertices="sheet.vtx[0:4]")
    close(cmds.getMap(body, "friction"), np.where(V == 0, 5, V))
    assert cmds.listMaps(body) == ["friction"] and cmds.ls(type=["ramp", "place2dTexture"]) == []
    cmds.undo()
    close(cmds.getMap(body, "friction"), V)
    cmds.removeMap(body, "friction")
    assert cmds.getMap(body, "friction") is None and cmds.listMaps(body) == []
    assert set(CONTACT) < set(cmds.listMaps(body, all=True))


def test_making_a_deformable_map_per_vertex_keeps_its_effect(sent):
    body = cloth(attributes={"wear": U})
    cmds.setMap(body, "friction", pointAttribute="wear", black=0.2, white=0.6)
    cmds.convertMap(body, "friction")
    close(cmds.getMap(body, "friction"), 2 + 4 * U)
    close(sent(body).surface.friction, 0.2 + 0.4 * U)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        ("setMap(body, 'frction', U)", ValueError, "no map 'frction'.*Did you mean 'friction'"),
        ("setMap(body, 'friction', U[:9])", DgsimError, "frictionPerVertex cannot take 9 values for 25"),
        ("setMap(body, 'friction', U * np.nan)", DgsimError, "frictionPerVertex cannot hold NaN"),
        ("setMap(body, 'friction', U - 0.25)", DgsimError, "-0.25 at vertex 0, and friction cannot be neg"),
        ("setMap(body, 'friction', 1e300)", DgsimError, "frictionPerVertex: it is 1e.300 at vertex 0"),
        (
            "setMap(body, 'friction', colorSet='paint', black=-1)",
            DgsimError,
            "deformableMap1.value: it is -1",
        ),
        ("setMap(body, 'friction', colorSet='pain')", ValueError, "no colour set 'pain'.*mean 'paint'"),
        ("setMap(body, 'friction', colorSet='paint', channel='A')", DgsimError, "'paint' has no channel A"),
        ("setMap(body, 'friction', vertexGroup='hem')", ValueError, "frictionMap.*no vertex group 'hem'"),
        ("setMap(body, 'friction', pointAttribute='wear')", ValueError, "no point attribute 'wear'"),
        ("setMap(body, 'friction', vertexGroup='')", DgsimError, "deformableMap1 needs one source"),
        ("setMap(body, 'friction', file='gone.png')", DgsimError, "gone.png: there is no such file"),
        ("setMap(body, 'friction', texture='sheet')", DgsimError, "sheet is no texture"),
        ("setMap(body, 'friction')", FlagError, "exactly one of"),
        ("setMap(body, 'friction', U, white=2)", FlagError, "'white' goes with"),
        ("setMap(body, 'friction', file='a.png', vertices=[0])", FlagError, "'vertices' goes with"),
        ("convertMap(body, 'friction')", DgsimError, "no friction map in use"),
        ("convertMap(body, 'bounce', 'a.gif')", DgsimError, "a.gif: cannot write a map"),
        ("convertMap(body, 'bounce', 'a.png', size=1e6)", DgsimError, "size cannot be"),
    ],
)
def test_a_refused_command_changes_nothing(call, kind, message):
    body = cloth(colorSets={"paint": np.stack([U] * 3, 1)})
    cmds.setMap(body, "bounce", V)
    before = dgsim.current_scene().last_edit, cmds.ls()
    with pytest.raises(kind, match=message):
        eval(f"cmds.{call}")
    assert (dgsim.current_scene().last_edit, cmds.ls()) == before and cmds.listMaps(body) == ["bounce"]


def test_a_map_of_the_wrong_length_stops_the_simulation_by_name():
    cloth()
    set_all(table(), bouncePerVertex=[1, 2], bounceMapType=1)
    with pytest.raises(
        DgsimError, match=r"nRigidShape1.bouncePerVertex: it has 2 values, but the mesh has 4"
    ):
        at(2)


def test_every_map_of_a_cloth_takes_a_texture_and_refuses_what_its_attribute_would():
    body, ramp, negative = cloth(), texture("ramp", alphaOffset=0.5), texture("ramp", alphaOffset=-0.5)
    for name in cmds.listMaps(body, all=True):
        cmds.setMap(body, name, texture=ramp)
        close(cmds.getAttr(f"{body}.currentState").maps[name].values, V + 0.5)
    for name in ("mass", "damp", "stretch", "compression", "shear", "bend", "restLengthScale", "thickness"):
        with pytest.raises(DgsimError, match=f"{name}Map, from ramp2.outAlpha: it is -0.5 at vertex 0"):
            cmds.setMap(body, name, texture=negative)
    cmds.setMap(body, "wrinkle", texture=negative)
    close(cmds.getMap(body, "wrinkle"), V - 0.5)


def test_a_mass_map_of_zero_leaves_cloth_that_holds_together(sent):
    body = cloth(9)
    cmds.pin(body, range(9))
    v = unit_uvs(9)[:, 1]
    cmds.setMap(body, "mass", v > 0.6)
    close(sent(body).material.density, np.where(v > 0.6, 0.2, 0.002))
    for frame in (6, 12):
        columns = at(frame).reshape(9, 9, 3)
        close(np.linalg.norm(np.diff(columns, axis=0), axis=2).sum(0), 0.5, 0.025)


def test_a_deformable_map_on_a_fabric_is_in_its_units(sent):
    body = cloth(attributes={"wear": U})
    cmds.fabric(body, bend=3e-5)
    cmds.setMap(body, "bend", pointAttribute="wear", black=1e-5)
    close(sent(body).material.bend, 1e-5 + 2e-5 * U, 1e-12)
