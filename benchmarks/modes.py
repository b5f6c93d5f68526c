"""The cheaper kinds of contact, as the attributes that each sets on every node of a type."""

from __future__ import annotations

from benchmarks.scenes import Scene

Settings = dict[str, dict[str, float | str]]

DEFAULT = "default"
MODES: dict[str, Settings] = {
    DEFAULT: {},
    "selfCollisionFlag VertexFace": {"nCloth": {"selfCollisionFlag": "VertexFace"}},
    "selfCollisionFlag VertexEdge": {"nCloth": {"selfCollisionFlag": "VertexEdge"}},
    "selfCollisionFlag Vertex": {"nCloth": {"selfCollisionFlag": "Vertex"}},
    "ballSelfCollide": {"nCloth": {"ballSelfCollide": True}},
    "selfCollide off": {"nCloth": {"selfCollide": False}},
    "collisionFlag Edge": {"nCloth": {"collisionFlag": "Edge"}},
    "collisionFlag Vertex": {"nCloth": {"collisionFlag": "Vertex"}},
    "useZones": {"nRigid": {"useZones": True}},
    "colliderResolution 25%": {"nRigid": {"colliderResolution": "25%"}},
    "colliderResolution 10%": {"nRigid": {"colliderResolution": "10%"}},
    "errorLimit 0.05": {"nucleus": {"errorLimit": 0.05}},
    "maxCollisionIterations 1": {
        "nucleus": {"maxCollisionIterations": 1},
        "nCloth": {"maxSelfCollisionIterations": 1},
    },
}


def applies(mode: str, scene: Scene) -> bool:
    if "self" in mode.lower():
        return scene.self_collide
    return bool(scene.collider) or not ("nRigid" in MODES[mode] or mode.startswith("collisionFlag"))
