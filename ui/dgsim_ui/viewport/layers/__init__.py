"""What the viewport draws. A new kind of body or overlay is a `Layer` in this list."""

from __future__ import annotations

from dgsim_ui.viewport.layers.bodies import Crossings, Pins, SolverDisplay, Thickness
from dgsim_ui.viewport.layers.cache_usage import CacheUsage
from dgsim_ui.viewport.layers.constraints import Constraints
from dgsim_ui.viewport.layers.field_volumes import FieldVolumes
from dgsim_ui.viewport.layers.floor import Grid, GroundPlane
from dgsim_ui.viewport.layers.forces import Forces, Locators
from dgsim_ui.viewport.layers.heads_up import Axes, Failures, Legend, Status
from dgsim_ui.viewport.layers.meshes import Surfaces, Vertices, Wires
from dgsim_ui.viewport.layers.particles import Particles
from dgsim_ui.viewport.layers.proxies import Proxies, Sources, UnhiddenSources
from dgsim_ui.viewport.layers.smoke import Smoke, SmokeBoxes
from dgsim_ui.viewport.layers.takes import TakeNames
from dgsim_ui.viewport.picture import Layer

# Later ones are drawn over earlier ones.
LAYERS: list[type[Layer]] = [
    Surfaces,
    Particles,
    GroundPlane,
    Grid,
    Wires,
    SolverDisplay,
    Thickness,
    Sources,
    UnhiddenSources,
    Proxies,
    SmokeBoxes,
    Smoke,
    Constraints,
    Pins,
    Vertices,
    Crossings,
    FieldVolumes,
    Locators,
    Forces,
    TakeNames,
    CacheUsage,
    Axes,
    Legend,
    Status,
    Failures,
]
