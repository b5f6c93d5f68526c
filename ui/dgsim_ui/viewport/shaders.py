"""The shader programs: lit surfaces, lit ribbons, flat lines and dots, and slices of smoke."""

from __future__ import annotations

import numpy as np
from OpenGL import GL
from PySide6.QtOpenGL import QOpenGLShader, QOpenGLShaderProgram

from dgsim import DgsimError

POSITION, NORMAL, COLOUR = range(3)

_LIT_VERTEX = """
uniform mat4 view, projection;
attribute vec3 position, normal, colour;
varying vec3 facing, place, tint;
void main() {
    facing = mat3(view) * normal;
    place = mat3(view) * position;
    tint = colour;
    gl_Position = projection * (view * vec4(position, 1.0));
}"""

# The lights go with the camera: a key from the upper left, a cool fill from the right, and a faint rim.
_LIT_FRAGMENT = """
uniform float opacity, matte, is_faceted;
uniform vec4 glow;
varying vec3 facing, place, tint;
const vec3 KEY = vec3(-0.42, 0.42, 0.80), FILL = vec3(0.80, -0.15, 0.58);
const vec3 HALFWAY = vec3(-0.221, 0.221, 0.950);
void main() {
    vec3 smoothed = (facing + vec3(0.0, 0.0, 1e-6)) * (gl_FrontFacing ? 1.0 : -1.0);
    vec3 n = normalize(is_faceted > 0.0 ? cross(dFdx(place), dFdy(place)) : smoothed);
    vec3 light = vec3(0.30 + 0.04 * n.y + 0.08 * abs(n.z)) + vec3(0.60, 0.58, 0.55) * max(dot(n, KEY), 0.0)
        + vec3(0.14, 0.16, 0.19) * max(dot(n, FILL), 0.0);
    light = mix(light, vec3(1.0), 0.6 * matte) * (gl_FrontFacing ? 1.0 : 0.86);
    float rim = 1.0 - abs(n.z), gloss = max(dot(n, HALFWAY), 0.0);
    gloss *= gloss; gloss *= gloss; gloss *= gloss; gloss *= gloss;
    vec3 sheen = 0.06 * gloss + 0.10 * rim * rim * rim + glow.rgb * (0.05 + 0.4 * rim * rim * rim);
    gl_FragColor = vec4(tint * light + sheen * (1.0 - matte), opacity);
}"""

_RIBBON_VERTEX = """
uniform mat4 view, projection;
uniform float least_radius;
attribute vec3 position, normal, colour;
varying vec3 across, facing, tint;
void main() {
    vec4 seen = view * vec4(position, 1.0);
    vec3 along = mat3(view) * normal / max(length(normal), 1e-15);
    across = normalize(cross(along, normalize(-seen.xyz)) + vec3(1e-9, 0.0, 0.0));
    facing = cross(across, along);
    tint = colour;
    gl_Position = projection * vec4(seen.xyz + across * max(length(normal), least_radius), 1.0);
}"""

_RIBBON_FRAGMENT = """
uniform float matte;
varying vec3 across, facing, tint;
const vec3 KEY = vec3(-0.42, 0.42, 0.80), FILL = vec3(0.80, -0.15, 0.58);
void main() {
    vec3 n = across + facing * sqrt(max(1.0 - dot(across, across), 0.0));
    float light = 0.32 + 0.62 * max(dot(n, KEY), 0.0) + 0.16 * max(dot(n, FILL), 0.0);
    gl_FragColor = vec4(tint * mix(light, 1.0, 0.6 * matte), 1.0);
}"""

_FLAT_VERTEX = """
uniform mat4 view, projection;
uniform float is_orthographic, lift, clearance;
uniform vec4 fading;
attribute vec3 position, colour;
varying vec3 tint, away;
void main() {
    vec4 seen = view * vec4(position, 1.0);
    // A flat view's eye stands 100 times as far off.
    seen.xyz *= 1.0 - lift * mix(vec3(1.0), vec3(0.0, 0.0, 0.01), is_orthographic);
    seen.xyz -= clearance * normalize(seen.xyz);
    tint = colour;
    away = fading.w > 0.0 ? (position - fading.xyz) / fading.w : vec3(0.0);
    gl_Position = projection * seen;
}"""

_FLAT_FRAGMENT = """
uniform float opacity, is_round;
varying vec3 tint, away;
void main() {
    float rim = is_round > 0.0 ? smoothstep(0.38, 0.56, length(gl_PointCoord - 0.5)) : 0.0;
    gl_FragColor = vec4(tint, opacity * (1.0 - rim) * max(1.0 - dot(away, away), 0.0));
}"""

_SMOKE_VERTEX = """
uniform mat4 view, projection;
uniform vec4 corner, size;
attribute vec3 position;
varying vec3 place;
void main() {
    place = ((position - corner.xyz) / size.xyz).zyx;
    gl_Position = projection * (view * vec4(position, 1.0));
}"""

_SMOKE_FRAGMENT = """
uniform sampler3D cells;
uniform float spacing;
varying vec3 place;
void main() {
    vec4 cell = texture3D(cells, place);
    gl_FragColor = vec4(cell.rgb / max(cell.a, 1e-5), 1.0 - pow(max(1.0 - cell.a, 1e-5), spacing));
}"""


class Program:
    def __init__(self, vertex: str, fragment: str) -> None:
        self._values: dict[str, tuple[float, ...]] = {}
        self._program = program = QOpenGLShaderProgram()
        stages = QOpenGLShader.ShaderTypeBit
        for stage, source in ((stages.Vertex, vertex), (stages.Fragment, fragment)):
            program.addShaderFromSourceCode(stage, f"#version 120\n{source}")
        for name, location in (("position", POSITION), ("normal", NORMAL), ("colour", COLOUR)):
            program.bindAttributeLocation(name, location)
        if not program.link():
            raise DgsimError(f"OpenGL did not accept the viewport's shaders: {program.log()}")

    def use(self) -> None:
        self._program.bind()

    def set(self, name: str, *values: float) -> None:
        if self._values.get(name) != values:
            self._values[name] = values
            (GL.glUniform1f if len(values) == 1 else GL.glUniform4f)(
                self._program.uniformLocation(name), *values
            )

    def set_matrix(self, name: str, matrix: np.ndarray) -> None:
        GL.glUniformMatrix4fv(self._program.uniformLocation(name), 1, True, matrix.astype(np.float32))


def compile_programs() -> tuple[Program, Program, Program]:
    lit, flat = Program(_LIT_VERTEX, _LIT_FRAGMENT), Program(_FLAT_VERTEX, _FLAT_FRAGMENT)
    return lit, flat, Program(_RIBBON_VERTEX, _RIBBON_FRAGMENT)


def compile_smoke_program() -> Program:
    return Program(_SMOKE_VERTEX, _SMOKE_FRAGMENT)
