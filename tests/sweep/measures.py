"""Each function gives a measure of the mesh `sheet`, in scene units. Most are 0 where nothing happens."""

import numpy as np
from nodes.nucleus.cloth_scenes import at
from nodes.nucleus.contact_scenes import GAP, THICKNESS

from dgsim import cmds

X, Y, Z = np.eye(3)
ALL, LAST = slice(None), slice(-2, None)


def _frames(frames):
    return np.atleast_1d(frames).tolist()


def shift(direction, frames=4, vertices=ALL):
    """How far vertices have come from the start, as a mean over the frames."""
    return lambda: np.mean([(at(frame) - at(1))[vertices] @ direction for frame in _frames(frames)])


def drop(frames=4, vertices=ALL):
    return shift(-Y, frames, vertices)


def height(frames=5, vertices=ALL):
    return lambda: np.mean([at(frame)[vertices, 1] for frame in _frames(frames)])


def shown_height():
    """At whatever time the scene is."""
    return cmds.points("sheet")[:, 1].mean()


def wobble(direction, frames, vertices=LAST):
    return lambda: np.ptp([(at(frame)[vertices] @ direction).mean() for frame in frames])


def _size(frame):
    return np.sqrt(at(frame).var(0).sum())


def growth(frames=6):
    """Of the distance from the centre, as a share."""
    return lambda: np.mean([_size(frame) for frame in _frames(frames)]) / _size(1) - 1


def breathing(frames):
    return lambda: np.ptp([_size(frame) for frame in frames]) / _size(1)


def distance(first, second, frame):
    return lambda: np.linalg.norm(at(frame)[first] - at(frame)[second])


def worst_stretch(frame=6):
    """Along a strip."""

    def lengths(frame):
        return np.linalg.norm(at(frame)[2:] - at(frame)[:-2], axis=1)

    return lambda: (lengths(frame) / lengths(1)).max() - 1


def tip_angle(frame):
    """Of a strip's last edge, in degrees from 0 to 360 above level."""

    def measure():
        _, y, z = at(frame)[-1] - at(frame)[-3]
        return np.degrees(np.arctan2(y, z) + 0.1) % 360

    return measure


def squeeze():
    """How far the top of a stack of four on the ground is below their full thickness."""
    return THICKNESS + 3 * GAP - at(5)[-9:, 1].mean()


def fallen(frame=6):
    """The vertices that nothing has caught."""
    return lambda: ((at(frame) - at(1))[:, 1] < -0.12).sum()


def crossed_frames(last=8):
    return lambda: sum(cmds.getAttr("nucleus1.crossings", time=frame) > 0 for frame in range(2, last + 1))
