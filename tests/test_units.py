import pytest

from dgsim.base.units import frame_rate, metres_per_unit

INCH = 0.0254  # by the agreement of 1959


@pytest.mark.parametrize(
    ("names", "metres"),
    [
        ("mm millimeter Millimetres", 1e-3),
        ("cm centimeter centimetres", 1e-2),
        ("m meter metres", 1),
        ("km kilometer kilometres", 1e3),
        ("in inch inches", INCH),
        ("ft foot feet", 12 * INCH),
        ("yd yard yards", 36 * INCH),
    ],
)
def test_each_spelling_of_a_length(names, metres):
    assert [*map(metres_per_unit, names.split())] == pytest.approx([metres] * 3)


def test_mayas_names_for_frame_rates():
    names = "game", "film", "pal", "ntsc", "show", "palf", "ntscf", "29.97fps"
    assert [*map(frame_rate, names)] == [15, 24, 25, 30, 48, 50, 60, 29.97]
