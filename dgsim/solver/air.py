"""Air on cloth and inside it, and the forces of force nodes."""

from dgsim.solver.aerodynamics import AirForces
from dgsim.solver.features import Feature
from dgsim.solver.gas import TrappedGas
from dgsim.solver.leaking import LeakingPressure
from dgsim.solver.loads import Loading
from dgsim.solver.own_motion import OwnForces
from dgsim.solver.pressure import GivenPressure
from dgsim.solver.pyro.buffeting import Buffeting
from dgsim.solver.scripted import ScriptedForces
from dgsim.solver.volumes import KeptVolumes

# The air takes a displacement, less the cloth's free fall, for its velocity. So pressure must come after it.
FEATURES: tuple[type[Feature], ...] = (
    OwnForces,
    AirForces,
    Loading,
    KeptVolumes,
    ScriptedForces,
    Buffeting,
    GivenPressure,
    LeakingPressure,
    TrappedGas,
)
