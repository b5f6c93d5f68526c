"""Drawing marks with OpenGL 2.1, as an item of pyqtgraph's view."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence

import attrs
import numpy as np
from OpenGL import GL
from OpenGL.raw.GL.VERSION import GL_1_1, GL_1_5, GL_2_0  # without wrappers, which cost more than the calls
from pyqtgraph.opengl.GLGraphicsItem import GLGraphicsItem

from dgsim_ui.viewport.camera import Camera
from dgsim_ui.viewport.marks import Dots, Lines, Mark, Ribbons, Slices, Surface
from dgsim_ui.viewport.shaders import (
    COLOUR,
    NORMAL,
    POSITION,
    Program,
    compile_programs,
    compile_smoke_program,
)


class _Buffers:
    """Arrays in OpenGL's memory, each kept for as long as every picture uses it."""

    def __init__(self) -> None:
        # An entry holds its array, so that no other can take its id.
        self._used: dict[int, tuple[np.ndarray, int]] = {}
        self._earlier: dict[int, tuple[np.ndarray, int]] = {}
        self._spare: list[int] = []

    def bind(self, target: int, array: np.ndarray) -> None:
        key = id(array)
        entry = self._used.get(key) or self._earlier.pop(key, None)
        self._used[key] = entry or (array, self._spare.pop() if self._spare else int(GL.glGenBuffers(1)))
        GL.glBindBuffer(target, self._used[key][1])
        if not entry:
            GL_1_5.glBufferData(target, array.nbytes, ctypes.c_void_p(array.ctypes.data), GL.GL_DYNAMIC_DRAW)

    def end_picture(self) -> None:
        self._spare += [buffer for _, buffer in self._earlier.values()]
        self._earlier, self._used = self._used, {}


class _Textures:
    """As `_Buffers`, for the cells of smoke."""

    def __init__(self) -> None:
        self._used: dict[int, tuple[np.ndarray, int]] = {}
        self._earlier: dict[int, tuple[np.ndarray, int]] = {}

    def bind(self, cells: np.ndarray) -> None:
        key, target = id(cells), GL.GL_TEXTURE_3D
        entry = self._used.get(key) or self._earlier.pop(key, None)
        self._used[key] = entry or (cells, int(GL.glGenTextures(1)))
        GL.glBindTexture(target, self._used[key][1])
        if not entry:
            for name in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
                GL.glTexParameteri(target, name, GL.GL_LINEAR)
            for name in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T, GL.GL_TEXTURE_WRAP_R):
                GL.glTexParameteri(target, name, GL.GL_CLAMP_TO_EDGE)
            sides = cells.shape[2::-1]
            GL.glTexImage3D(target, 0, GL.GL_RGBA16, *sides, 0, GL.GL_RGBA, GL.GL_UNSIGNED_SHORT, cells)

    def end_picture(self) -> None:
        for _, texture in self._earlier.values():
            GL.glDeleteTextures([texture])
        self._earlier, self._used = self._used, {}


class Renderer(GLGraphicsItem):
    def __init__(self) -> None:
        super().__init__()
        self.camera = Camera()
        self.marks: Sequence[Mark] = ()
        self.pixel_ratio = 1.0

    def initializeGL(self) -> None:
        self._lit, self._flat, self._ribbon = compile_programs()
        self._smoke: Program | None = None  # compiled when there is first some
        self._buffers, self._textures = _Buffers(), _Textures()
        self._sent_camera: Camera | None = None

    def paint(self) -> None:
        camera = self.camera
        if camera != self._sent_camera:
            self._sent_camera = attrs.evolve(camera)
            for program in (self._lit, self._ribbon, self._flat):
                program.use()
                program.set_matrix("view", camera.view_matrix())
                program.set_matrix("projection", camera.projection_matrix())
            self._flat.set("is_orthographic", camera.is_orthographic)
        # The picture's own alpha stays 1, or the window behind would show through.
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        GL.glDepthFunc(GL.GL_LEQUAL)
        # Faces give way to their own edges, but only then: it lets what is just behind a steep face show.
        has_wires = any(isinstance(mark, Lines) and mark.indices is not None for mark in self.marks)
        GL.glPolygonOffset(0.8 * has_wires, 1)
        for capability in (GL.GL_POLYGON_OFFSET_FILL, GL.GL_POINT_SPRITE):
            GL.glEnable(capability)
        self._fed: dict[int, object] = {}  # by location, so that calls which would change nothing are saved
        for mark in sorted(self.marks, key=lambda mark: (mark.is_on_top, not _is_solid(mark))):
            if len(mark.points) and (mark.indices is None or len(mark.indices)):
                self._draw(mark)
        self._buffers.end_picture()
        self._textures.end_picture()
        GL.glDepthMask(True)

    def _draw(self, mark: Mark) -> None:
        (GL.glDisable if mark.is_on_top else GL.glEnable)(GL.GL_DEPTH_TEST)
        (GL.glDisable if _is_solid(mark) else GL.glEnable)(GL.GL_BLEND)
        GL.glDepthMask(_is_solid(mark))
        program, mode = self._prepare(mark)
        program.set("opacity", mark.opacity)
        self._feed(POSITION, mark.points)
        self._feed(COLOUR, mark.colour)
        normals = mark.normals if isinstance(mark, Surface) else None
        self._feed(NORMAL, (0.0, 0.0, 1.0) if normals is None else normals)
        if mark.indices is None:
            GL.glDrawArrays(mode, 0, len(mark.points))
        else:
            self._buffers.bind(GL.GL_ELEMENT_ARRAY_BUFFER, mark.indices)
            GL_1_1.glDrawElements(mode, mark.indices.size, GL.GL_UNSIGNED_INT, None)

    def _prepare(self, mark: Mark) -> tuple[Program, int]:
        if isinstance(mark, Slices):
            return self._prepare_smoke(mark), GL.GL_TRIANGLES
        if isinstance(mark, Ribbons):
            self._ribbon.use()
            self._ribbon.set("matte", mark.is_matte)
            self._ribbon.set("least_radius", mark.least_radius)
            return self._ribbon, GL.GL_TRIANGLES
        if isinstance(mark, Surface):
            self._lit.use()
            self._lit.set("matte", mark.is_matte)
            self._lit.set("is_faceted", mark.normals is None)
            self._lit.set("glow", *mark.glow, 0)
            return self._lit, GL.GL_TRIANGLES
        self._flat.use()
        self._flat.set("is_round", isinstance(mark, Dots))
        self._flat.set("lift", mark.lift)
        self._flat.set("clearance", mark.clearance)
        self._flat.set("fading", *mark.fading)
        if isinstance(mark, Lines):
            GL.glLineWidth(mark.width * self.pixel_ratio)
            return self._flat, GL.GL_LINES
        if isinstance(mark, Dots):
            GL.glPointSize(mark.size * self.pixel_ratio)
            return self._flat, GL.GL_POINTS
        return self._flat, GL.GL_TRIANGLES

    def _prepare_smoke(self, mark: Slices) -> Program:
        program = self._smoke = self._smoke or compile_smoke_program()
        program.use()
        program.set_matrix("view", self.camera.view_matrix())
        program.set_matrix("projection", self.camera.projection_matrix())
        program.set("corner", *mark.corner, 0)
        program.set("size", *mark.size, 0)
        program.set("spacing", mark.spacing)
        self._textures.bind(mark.texture)
        return program

    def _feed(self, location: int, values: np.ndarray | tuple[float, ...]) -> None:
        was, self._fed[location] = self._fed.get(location), values
        if isinstance(values, tuple):
            if not isinstance(was, tuple):
                GL.glDisableVertexAttribArray(location)
            if not isinstance(was, tuple) or was != values:
                GL.glVertexAttrib3f(location, *values)
        elif values is not was:
            self._buffers.bind(GL.GL_ARRAY_BUFFER, values)
            if not isinstance(was, np.ndarray):
                GL.glEnableVertexAttribArray(location)
            GL_2_0.glVertexAttribPointer(location, 3, GL.GL_FLOAT, False, 0, None)


def _is_solid(mark: Mark) -> bool:
    return isinstance(mark, Surface) and mark.opacity == 1
