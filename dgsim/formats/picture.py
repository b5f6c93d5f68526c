"""Pictures of meshes and smoke, with no display. A picture is uint8 sRGB, [height, width, 3]. Y is up."""

from __future__ import annotations

import io
import itertools
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import attrs
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dgsim.base.errors import DgsimError
from dgsim.base.files import atomic_path, check_writable
from dgsim.formats.legend import with_legends
from dgsim.geometry.fog import fog_of, plainly_seen
from dgsim.geometry.heat import HeatScale
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.particles import balls
from dgsim.geometry.triangulate import triangles_of
from dgsim.geometry.tubes import tube_owners, tubes
from dgsim.geometry.volume import Volume
from dgsim.geometry.widths import drawn_radii

__all__ = [
    "Camera",
    "check_picture_path",
    "contact_sheet",
    "fit_camera",
    "labelled",
    "outlines_of",
    "render",
    "save_picture",
    "smoke_outline",
]

# Linear RGB: coral, teal, mustard, indigo and sage cloth on pale clay.
_CLOTH_COLORS = [
    (0.56, 0.085, 0.075),
    (0.03, 0.27, 0.33),
    (0.72, 0.42, 0.06),
    (0.11, 0.12, 0.40),
    (0.24, 0.38, 0.20),
]
_BODY_COLOR = (0.64, 0.53, 0.44)
_HEAT_ALBEDO = 0.85  # so that the lit side has about the legend's colour
_FOCAL_LENGTH = 2.2  # in lengths of the picture's longer side: a portrait lens
_MOST_PARTICLES = 0.75
_FILLED = 0.88  # the share of the width or the height that the content takes
_LONGEST_SIDE = 4096
_MOST_FOG_CELLS = 200**3
_THINNEST = 0.35  # the least radius of a strand, in pixels: a thinner one would fall between the rays
EXTENSIONS = (".png", ".jpg", ".jpeg")


@attrs.frozen(eq=False)
class Camera:
    """A view and its ground, in the meshes' units. `fit_camera` makes one."""

    size: tuple[int, int]  # width and height in pixels
    eye: np.ndarray
    axes: np.ndarray  # rows: right, up, backward
    centre: np.ndarray  # of a ball round the content
    radius: float
    ground: float


def fit_camera(
    points: Iterable[np.ndarray],
    *,
    size: tuple[int, int] = (600, 800),
    azimuth: float = 25.0,
    elevation: float = 10.0,
) -> Camera:
    """A camera that sees all of `points`, arrays of shape [..., 3]. Give every frame's to hold it still.

    `azimuth` is in degrees from +Z towards +X, and `elevation` in degrees above the level. The ground is at
    the lowest point.
    """
    if not all(isinstance(side, int | np.integer) and 1 <= side <= _LONGEST_SIDE for side in size):
        raise DgsimError(f"The picture size is {size}; use whole numbers from 1 to {_LONGEST_SIDE}.")
    if not (math.isfinite(azimuth) and -90 <= elevation <= 90):
        raise DgsimError(f"The view is from ({azimuth}, {elevation}); use degrees, with elevation -90 to 90.")
    cloud = np.concatenate([np.empty((0, 3)), *(np.reshape(array, (-1, 3)) for array in points)])
    if len(cloud) == 0 or not np.isfinite(cloud).all():
        raise DgsimError(
            "There is nothing to aim the camera at; give at least one point, and only finite ones."
        )
    low, high = cloud.min(0), cloud.max(0)
    centre, radius = (low + high) / 2, float(np.linalg.norm(high - low)) / 2 or 1.0

    turn, tilt = math.radians(azimuth), math.radians(elevation)
    right = np.array([math.cos(turn), 0, -math.sin(turn)])
    back = np.array([math.sin(turn) * math.cos(tilt), math.sin(tilt), math.cos(turn) * math.cos(tilt)])
    axes = np.array([right, np.cross(back, right), back])
    seen = (cloud - centre) @ axes.T
    # Push the four sides of the viewing pyramid against the points; the eye is where opposite sides meet.
    slopes = _FILLED * np.array(size) / (2 * _FOCAL_LENGTH * max(size))
    upper, lower = (seen[:, :2] + slopes * seen[:, 2:]).max(0), (seen[:, :2] - slopes * seen[:, 2:]).min(0)
    distance = max(((upper - lower) / (2 * slopes)).max(), 1.5 * radius)
    eye = centre + np.append((upper + lower) / 2, distance) @ axes
    return Camera(size, eye, axes, centre, radius, float(low[1]))


def outlines_of(meshes: Iterable[Mesh]) -> list[np.ndarray]:
    """Points for `fit_camera`. A few particles that have fallen far below all else are left out."""
    shown = [mesh for mesh in meshes if len(mesh.points)]
    found = [outermost(mesh.points) for mesh in shown if not mesh.is_particles]
    others = np.concatenate(found) if found else None
    lowest = -math.inf if others is None else others[:, 1].min() - np.ptp(others, axis=0).max()
    for points in (mesh.points for mesh in shown if mesh.is_particles):
        is_near = points[:, 1] >= lowest
        found.append(outermost(points[is_near] if is_near.mean() > _MOST_PARTICLES else points))
    return found


def outermost(points: np.ndarray) -> np.ndarray:
    """The points that lie furthest in each of some hundred directions: enough for `fit_camera`."""
    directions = np.array(list(itertools.product(range(-2, 3), repeat=3)), np.float32)
    return points[np.unique((directions @ (points - points[0]).T).argmax(1))]


def smoke_outline(volume: Volume) -> np.ndarray:
    """[n, 3] points for `fit_camera`, round the smoke and flame. There are none if it is all but clear."""
    points = plainly_seen(volume)
    return outermost(points) if len(points) else points


def render(
    cloths: Sequence[Mesh],
    bodies: Sequence[Mesh] = (),
    *,
    camera: Camera | None = None,
    heat: Sequence[HeatScale | None] = (),
    volumes: Sequence[Volume] = (),
    metres_per_unit: float = 1.0,
) -> np.ndarray:
    """A picture of `cloths`, each in a colour of its own, and of `bodies` in a neutral one.

    Curves are drawn as round tubes, and particles as balls. With a `camera`, there may be nothing to draw but
    the ground. `heat` has a scale for each cloth that is to be a heat map, with a legend, and None for the
    others. `volumes` are drawn as smoke and flame, which hide as much as their depth in metres makes them.
    """
    from dgsim.gpu.render import cast_picture

    meshes = [*cloths, *bodies]
    rounded = [mesh for mesh in meshes if len(mesh.points) and (mesh.is_curves or mesh.is_particles)]
    is_bare = not (rounded or any(len(mesh.topology.counts) for mesh in meshes))
    if is_bare and not (camera or volumes):
        raise DgsimError("There is nothing to draw; give at least one mesh with faces, or curves.")
    if not all(np.isfinite(mesh.points).all() for mesh in meshes):
        raise DgsimError(
            "A mesh has points that are not finite, so it cannot be drawn; use an earlier frame."
        )
    camera = camera or fit_camera([*(mesh.points for mesh in meshes), *(volume.box for volume in volumes)])
    if is_bare:  # the ray caster needs a triangle, and sees none that has no area
        speck = Mesh(np.tile(camera.centre, (3, 1)), Topology([3], [0, 1, 2]))
        return render([speck], camera=camera, volumes=volumes, metres_per_unit=metres_per_unit)
    sunk = max((drawn_radii(mesh).max() for mesh in rounded), default=0)
    plain = [*itertools.islice(itertools.cycle(_CLOTH_COLORS), len(cloths)), *[_BODY_COLOR] * len(bodies)]
    painted = [_painted(*each, camera) for each in itertools.zip_longest(meshes, plain, heat)]
    meshes = [mesh for mesh, _ in painted]
    firsts = np.cumsum([0, *(len(mesh.points) for mesh in meshes[:-1])])
    triangles = [triangles_of(mesh) for mesh in meshes]
    surfaces = np.repeat(np.arange(len(meshes)), [len(part) for part in triangles])
    linear = cast_picture(
        (np.vstack([mesh.points for mesh in meshes]) - camera.centre) / camera.radius,
        np.vstack(triangles) + firsts[surfaces, None],
        surfaces,
        np.vstack([colors for _, colors in painted]),
        eye=(camera.eye - camera.centre) / camera.radius,
        axes=camera.axes,
        focal_length=_FOCAL_LENGTH * max(camera.size),
        # A little low, so that cloth which lies on the ground still casts a shadow.
        ground=(camera.ground - float(sunk) - camera.centre[1]) / camera.radius - 0.002,
        size=camera.size,
        fogs=_fogs(volumes, metres_per_unit, camera),
    ).clip(0, 1)
    encoded = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return with_legends(np.round(255 * encoded).astype(np.uint8), filter(None, heat))


def _fogs(
    volumes: Sequence[Volume], metres_per_unit: float, camera: Camera
) -> list[tuple[np.ndarray, float, np.ndarray, np.ndarray]]:
    fogs = filter(None, (fog_of(volume, metres_per_unit, _MOST_FOG_CELLS) for volume in volumes))
    return [
        ((fog.corner - camera.centre) / camera.radius, fog.cell / camera.radius, fog.smoke, fog.flame)
        for fog in sorted(fogs, key=lambda fog: math.dist(fog.corner + fog.size / 2, camera.eye))
    ]


def _painted(
    mesh: Mesh, plain: Sequence[float], heat: HeatScale | None, camera: Camera
) -> tuple[Mesh, np.ndarray]:
    """A surface, and the linear colour of each of its points."""
    colors = _HEAT_ALBEDO * heat.colors(mesh) ** 2.2 if heat else np.tile(plain, (len(mesh.points), 1))
    if mesh.is_particles:
        surface, _ = balls(mesh, _THINNEST * _pixel(camera))
        return surface, np.tile(plain, (len(surface.points), 1))
    if not mesh.is_curves:
        return mesh, colors
    surface, owners = _as_tubes(mesh, camera)
    return surface, colors[owners]


def _pixel(camera: Camera) -> float:
    return float(np.linalg.norm(camera.eye - camera.centre)) / (_FOCAL_LENGTH * max(camera.size))


def _as_tubes(curves: Mesh, camera: Camera) -> tuple[Mesh, np.ndarray]:
    pixel = _pixel(camera)
    radii = np.maximum(drawn_radii(curves), _THINNEST * pixel)
    widest = radii.max() / pixel
    sides = 4 if widest < 1 else 8 if widest < 8 else 16
    return tubes(curves, radii, sides), tube_owners(curves.topology, sides)


def contact_sheet(
    pictures: Sequence[np.ndarray], *, columns: int | None = None, labels: Sequence[str] = ()
) -> np.ndarray:
    """Pictures of one size side by side, in one row unless `columns` is given, each with its label."""
    if len({picture.shape for picture in pictures}) != 1 or (columns is not None and columns < 1):
        raise DgsimError("A contact sheet needs pictures of one size and 1 or more columns; use one camera.")
    height, width, _ = pictures[0].shape
    columns = min(columns or len(pictures), len(pictures))
    sheet = Image.new("RGB", (columns * width, math.ceil(len(pictures) / columns) * height), "white")
    pen, text_size = ImageDraw.Draw(sheet), max(10, height // 36)
    for index, picture in enumerate(pictures):
        left, top = index % columns * width, index // columns * height
        sheet.paste(Image.fromarray(picture), (left, top))
        if index < len(labels):
            place = (left + text_size, top + height - 2 * text_size)
            pen.text(place, labels[index], fill=(90, 90, 96), font=ImageFont.load_default(text_size))
    return np.array(sheet)


def labelled(picture: np.ndarray, label: str) -> np.ndarray:
    """With a label in its lower right corner, on a plate so that it shows on any background."""
    image = Image.fromarray(picture)
    pen, text_size = ImageDraw.Draw(image), max(10, image.height // 30)
    font, margin = ImageFont.load_default(text_size), text_size // 3
    place = image.width - text_size, image.height - text_size
    left, top, right, bottom = pen.textbbox(place, label, font, anchor="rs")
    pen.rectangle((left - margin, top - margin, right + margin, bottom + margin), fill=(32, 34, 37))
    pen.text(place, label, fill=(235, 235, 235), font=font, anchor="rs")
    return np.array(image)


def check_picture_path(path: str | os.PathLike[str]) -> None:
    """Refuse a path that `save_picture` would refuse, before there is anything to write."""
    if Path(path).suffix.lower() not in EXTENSIONS:
        raise DgsimError(f"{path}: cannot write a picture with this extension; use {', '.join(EXTENSIONS)}.")
    check_writable(Path(path))


def save_picture(path: str | os.PathLike[str], picture: np.ndarray) -> None:
    """Write PNG or JPEG, by extension."""
    check_picture_path(path)
    # Given a file, Pillow takes a JPEG that a full disk has cut short to be whole.
    encoded, kind = io.BytesIO(), Image.registered_extensions()[Path(path).suffix.lower()]
    Image.fromarray(picture).save(encoded, kind, quality=92)
    with atomic_path(path) as scratch:
        scratch.write_bytes(encoded.getvalue())
