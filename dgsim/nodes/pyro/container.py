"""The box of gas."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.base.hardware import memory_bytes
from dgsim.graph import Bool, Context, Enum, Float, Float3, Generic, Int, Plug, Shape, is_among, is_on
from dgsim.nodes.nucleus.descriptions import Units, Values, sent_to, values_behind
from dgsim.nodes.nucleus.pyro import (
    LARGEST,
    PyroDescription,
    PyroLink,
    VolumeLink,
    colour_attribute,
    colour_of,
)
from dgsim.nodes.pyro.source import SourceLink, source_of
from dgsim.solver.pyro.inputs import Fire, Grid, Pyro

_OUT = Generic("opyr", name="outPyro")
_FEWEST_CELLS = 4  # along any side
_MOST_CELLS = 2**28  # that the kernels can number
_SQUARE = 1e-6  # of a box's side, that it may lean


def _boundary(axis: str, default: str) -> Enum:
    return Enum(
        f"bnd{axis.lower()}",
        default,
        labels=("None", "Both sides", f"-{axis} side", f"{axis} side"),
        doc=f"Which ends of the box along {axis} are closed. Gas flows freely through the others.",
        **sent_to(_OUT, "Grid", keyable=False),
    )


class PyroShape(Shape, type_name="pyro"):
    """A box of smoke and fire, which its nucleus solves together with the bodies.

    The box is centred on the node and lies along the world's axes. Its grid is read at the start frame.
    """

    default_name = "pyroShape"

    _grid = sent_to(_OUT, "Grid", keyable=False)
    size = Float3(
        "siz", (2, 2, 2), unit="scene units", doc="Of the box, before its transform's scale.", **_grid
    )
    resolution = Int(
        "res",
        48,
        min=_FEWEST_CELLS,
        max=4096,
        soft_max=200,
        doc="The cells along the box's longest side.",
        **_grid,
    )
    boundary_x, boundary_y, boundary_z = (
        _boundary("X", "None"),
        _boundary("Y", "-Y side"),
        _boundary("Z", "None"),
    )
    grid_mode = Enum(
        "gmod",
        labels=("Dense", "Sparse"),
        doc="Sparse solves only the cells near smoke, quick gas, sources and moving surfaces.",
        **_grid,
    )
    sparse_capacity = Int(
        "scap",
        4_000_000,
        min=512,
        soft_max=20_000_000,
        applies_if=is_among("gridMode", "Sparse"),
        doc="The most cells that may be awake. A frame that needs more stops with an error.",
        **_grid,
    )
    upres = Int(
        "upr",
        1,
        min=1,
        max=4,
        doc="Carries the smoke on a grid this many times finer, for the output. The motion stays the same.",
        **_grid,
    )
    upres_detail = Float(
        "updt",
        0.5,
        min=0,
        max=10,
        soft_max=2,
        doc="The strength of the small eddies that an upres adds where the gas swirls.",
        **sent_to(_OUT, "Grid"),
    )

    _solver = sent_to(_OUT, "Solver")
    enable = Bool("ena", True, doc="While off, there is no gas.", **_solver)
    sub_steps = Int(
        "sstp", 1, min=1, max=32, soft_max=8, doc="The fewest steps of the gas in a frame.", **_solver
    )
    pressure_iterations = Int(
        "prit",
        40,
        min=1,
        max=1000,
        soft_max=100,
        doc="The most rounds of the pressure's solver, which stops once 1/2000 of the divergence is left.",
        **_solver,
    )
    time_scale = Float(
        "tisc",
        1,
        type="float",
        min=1e-4,
        max=100,
        soft_max=2,
        doc="Speeds up the gas. It must equal the nucleus's if a solved body meets the gas.",
        **_solver,
    )

    _gas = sent_to(_OUT, "Gas", min=0, max=LARGEST)
    air_density = Float(
        "ady",
        1.2,
        soft_max=10,
        unit="kg/m^3",
        doc="The gas's mass against the bodies that have pyroInteraction. At 0, neither pushes the other.",
        **_gas,
    )
    buoyancy = Float(
        "buo", 0.3, soft_max=2, doc="The share of gravity with which gas at a temperature of 1 rises.", **_gas
    )
    smoke_weight = Float(
        "smwt", 0, soft_max=0.5, doc="The share of gravity with which smoke at a density of 1 sinks.", **_gas
    )
    vorticity = Float(
        "vor",
        2,
        min=0,
        max=24,
        soft_max=8,
        unit="1/s",
        doc="Gives back to small swirls the strength that the grid takes from them.",
        **sent_to(_OUT, "Gas"),
    )
    dissipation = Float("dsp", 0.1, soft_max=5, unit="1/s", doc="The rate at which smoke fades.", **_gas)
    cooling = Float("coo", 0.7, soft_max=5, unit="1/s", doc="The rate at which temperature fades.", **_gas)

    fire = Bool("fir", doc="Gives the gas fuel and flame.", **sent_to(_OUT, "Fire", keyable=False))
    _fire = sent_to(_OUT, "Fire", max=LARGEST, applies_if=is_on("fire"))
    ignition_temperature = Float("igt", 0.3, min=0, soft_max=3, doc="Fuel burns in hotter gas.", **_fire)
    burn_rate = Float("brt", 6, min=0, soft_max=30, unit="1/s", doc="The rate at which it burns.", **_fire)
    heat_release = Float(
        "htr", 1.5, min=0, soft_max=5, doc="The temperature that a unit of fuel gives.", **_fire
    )
    smoke_release = Float(
        "smr", 0.5, min=0, soft_max=5, doc="The density that a unit of fuel gives.", **_fire
    )
    flame_lifespan = Float(
        "fll",
        0.1,
        min=1e-3,
        soft_max=1,
        unit="s",
        doc="How long flame lingers once the fuel is gone.",
        **_fire,
    )

    use_color = Bool("ucol", doc="The smoke carries a colour.", **sent_to(_OUT, "Color", keyable=False))
    smoke_color = colour_attribute(
        "smcl",
        0.3,
        "Of the smoke that fire and bodies give off.",
        applies_if=is_on("useColor"),
        **sent_to(_OUT, "Color"),
    )

    sources = SourceLink("srcs", array=True, affects=[_OUT], doc="From the outSource of each pyroSource.")
    out_pyro = PyroLink("opyr", affected_by=[Shape.placement], doc="For the pyro of a nucleus.")
    next_state = VolumeLink("nxst", doc="From the outputVolume of that nucleus.")
    output_volume = VolumeLink(
        "ovol",
        affected_by=[next_state],
        doc="The simulated fields in world space, or None while there is no gas.",
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is self.out_pyro:
            sources = tuple(source for source in context[self.sources].values() if source)
            return PyroDescription(node=self, values=values_behind(plug, context), sources=sources)
        if plug.attribute is self.output_volume:
            return context[self.next_state]
        return super().compute(plug, context)

    def effect(self, now: PyroDescription, start: PyroDescription, units: Units, time_scale: float) -> Pyro:
        """In SI. `time_scale` is the nucleus's."""
        values = now.values
        sources = (source_of(name, own, units.space_scale) for name, own in now.sources)
        return Pyro(
            name=str(self),
            grid=self._grid_of(start.values, units.space_scale),
            capacity=start.values["sparseCapacity"],
            pace=values["timeScale"] / time_scale,
            air_density=values["airDensity"],
            buoyancy=values["buoyancy"],
            weight=values["smokeWeight"],
            vorticity=values["vorticity"],
            dissipation=values["dissipation"],
            cooling=values["cooling"],
            fire=_fire_of(values) if start.values["fire"] else None,
            colour=colour_of(values["smokeColor"]),
            detail=values["upresDetail"],
            iterations=values["pressureIterations"],
            sources=tuple(source for source in sources if source),
        )

    def _grid_of(self, values: Values, space_scale: float) -> Grid:
        if min(values["size"]) <= 0:
            raise DgsimError(f"{self}.size is {tuple(values['size'])}; give three lengths above 0.")
        sides = np.abs(values["placement"][:3, :3]) * np.multiply(values["size"], space_scale)[:, None]
        lengths = sides.diagonal()
        if not (sides.sum(1) < lengths * (1 + _SQUARE)).all():
            raise DgsimError(
                f"{self} is turned or flat, but its box lies along the world's axes; set the rotate of "
                f"{self.parent} to 0, and its scale above 0."
            )
        cell = float(lengths.max()) / values["resolution"]
        counts = np.maximum(np.rint(lengths / cell), _FEWEST_CELLS)
        x, y, z = (values["placement"][3, :3] * space_scale - counts * cell / 2 + 0.0).tolist()
        nx, ny, nz = counts.astype(int).tolist()
        ends = [values[f"boundary{axis}"] for axis in "XYZ"]
        low, high = ((ends[0] in shut, ends[1] in shut, ends[2] in shut) for shut in ((1, 2), (1, 3)))
        grid = Grid(
            corner=(x, y, z),
            cell=cell,
            shape=(nx, ny, nz),
            shut_low=low,
            shut_high=high,
            is_sparse=bool(values["gridMode"]),
            upres=values["upres"],
            has_colour=values["useColor"],
        )
        self._check_room(grid, values["sparseCapacity"])
        return grid

    def _check_room(self, grid: Grid, capacity: int) -> None:
        needed = grid.bytes_needed(capacity)
        if needed > memory_bytes() or grid.most_cells(capacity) * grid.upres**3 > _MOST_CELLS:
            remedy = "sparseCapacity" if grid.is_sparse else "make gridMode Sparse"
            raise DgsimError(
                f"{self}'s grid of {' x '.join(map(str, grid.shape))} cells is too large: it needs "
                f"{needed / 1e9:,.1f} GB, and this machine has {memory_bytes() / 1e9:,.1f}. Lower "
                f"{self}.resolution or upres, or {remedy}."
            )


def _fire_of(values: Values) -> Fire:
    return Fire(
        ignition=values["ignitionTemperature"],
        rate=values["burnRate"],
        heat=values["heatRelease"],
        smoke=values["smokeRelease"],
        flame_life=values["flameLifespan"],
    )
