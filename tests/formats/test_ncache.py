import struct
import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from formats.ncache_files import SAMPLES, cloth, data, samples_in, walk, xml

from dgsim import DgsimError, DgsimWarning
from dgsim.formats import NCache, Reading, open_writer, read_point_cache, summarize
from dgsim.formats.limits import MOST
from dgsim.formats.ncache_chunks import DIALECTS, header_bytes, sample_bytes
from dgsim.geometry.mesh import Mesh, Topology


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(**files):
    for name, content in files.items():
        Path(name.replace("_", ".")).write_bytes(content)


def write(path, samples, *, name="clothShape", start=1, fps=24, step=1):
    mesh = Mesh(samples[0], Topology([3], [0, 1, 2]))
    with open_writer(path, [(name, mesh)], start=start, fps=fps, step=step, metres_per_unit=1) as writer:
        for points in samples:
            writer.write([points])
    return [str(path) for path in writer.paths]


def timing(cache):
    return cache.start, cache.step, len(cache.samples)


@pytest.mark.parametrize("tag", ["FVCA", "DVCA"])
@pytest.mark.parametrize("format", ["mcc", "mcx"])
@pytest.mark.parametrize("is_described", [True, False])
def test_one_file_is_read_by_either_name(tag, format, is_described):
    name = "a.mcx" if format == "mcx" else "a.mc"
    Path(name).write_bytes(data(cloth(tag=tag), wide=format == "mcx"))
    if is_described:
        put(a_xml=xml(format=format))
    for path in [name, "a.xml"][: 1 + is_described]:
        cache = read_point_cache(path)
        assert timing(cache) == (1, 1, 3) and np.array_equal(cache.samples, SAMPLES)


@pytest.mark.parametrize("is_described", [True, False])
def test_a_file_a_frame_with_ticks_between_and_before_zero(is_described):
    for (tick, channels), name in zip(cloth([-250, -125, 0]).items(), ["-1", "-1Tick125", "0"], strict=True):
        Path(f"aFrame{name}.mc").write_bytes(data({tick: channels}, per_frame=True))
    if is_described:
        put(a_xml=xml("OneFilePerFrame", span="-250-0"), aFrame9_mc=b"of a longer run")
    cache = read_point_cache("aFrame0.mc")
    assert timing(cache) == (-1, 0.5, 3) and np.array_equal(cache.samples, SAMPLES)


def test_ticks_are_time_whatever_the_rate():
    put(a_mc=data(cloth([200, 400, 600])), a_xml=xml(span="200-600", per_frame=200))
    assert timing(read_point_cache("a.xml", Reading(fps=60))) == (2, 2, 3)
    assert (summarize("a.xml").fps, summarize("a.xml").start) == (30, 1)


def test_gaps_and_samples_with_no_channels_are_bridged():
    put(a_mc=data({0: {}, **cloth([250, 750, 1000]), 500: {}}), b_mc=data(cloth([250, 750, 1000])))
    expected = [SAMPLES[0], SAMPLES[:2].mean(0), *SAMPLES[1:]]
    assert np.array_equal(read_point_cache("a.mc").samples, [SAMPLES[0], *expected])
    assert np.array_equal(read_point_cache("b.mc").samples, expected)


def test_a_missing_frame_is_told():
    write("aFrame#.mc", np.tile(SAMPLES, (2, 1, 1)))
    Path("aFrame3.mc").unlink()
    with pytest.warns(DgsimWarning, match="missing after aFrame2.mc"):
        assert timing(read_point_cache("a.xml")) == (1, 1, 6)


def test_data_that_ends_early_is_told():
    put(a_mc=data(cloth([250, 500])), a_xml=xml())
    with pytest.warns(DgsimWarning, match="runs to frame 3, but the data ends at 2"):
        assert timing(read_point_cache("a.xml")) == (1, 1, 2)


def test_the_positions_of_several_objects_are_joined():
    names = "a_positions", "a_velocities", "b_shape"
    put(a_mc=data({250: {name: ("FVCA", rows) for name, rows in zip(names, SAMPLES, strict=True)}}))
    cache = read_point_cache("a.mc")
    assert cache.parts == (("a", 3), ("b_shape", 3))
    assert np.array_equal(cache.samples[0], np.vstack(SAMPLES[::2]))


@pytest.mark.parametrize(
    "changed",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
        lambda text: text.decode().encode("utf-16"),
        lambda text: text.replace(b"a note", b"C:/R&D/caf\xe9.ma"),
        lambda text: b"\n" + text,
    ],
)
def test_the_xml_as_other_machines_save_it(changed):
    put(a_mc=data(cloth()), a_xml=changed(xml()))
    assert timing(read_point_cache("a.xml")) == (1, 1, 3)


SOUND = data(cloth())
FAULTS = {
    "a.mc: the file is cut short": {"a_mc": SOUND[:-1]},
    "a.mc: this is not nCache data": {"a_mc": b"POINTCACHE2"},
    "a.mc: .*claims 2,000,000,000 rows": {
        "a_mc": SOUND.replace(b"SIZE\0\0\0\4\0\0\0\3", b"SIZE\0\0\0\4" + struct.pack(">I", 2 * 10**9))
    },
    "a.mc: .*tick 250 has a point that is not finite": {
        "a_mc": data({250: {"clothShape": ("DVCA", SAMPLES[0] * 1e200)}})
    },
    "sample 1 has 2 points": {"a_mc": data({**cloth([250]), 500: {"clothShape": ("FVCA", SAMPLES[0, :2])}})},
    "holds no samples": {"a_mc": data({})},
    "no sample has the channel 'clothShape'": {"a_mc": data(cloth(name="other"))},
    "data is missing; put files such as aFrame1.mc": {"a_xml": xml("OneFilePerFrame")},
    "a.xml, line 8: this is not sound XML": {"a_xml": xml()[:-60]},
    "a.xml, line 5: TimePerFrame": {"a_xml": xml(per_frame=0)},
    "a.xml, line 3: Format .* cannot be 'pdc'": {"a_xml": xml(format="pdc")},
    "does not describe an nCache": {"a_xml": b"<svg/>"},
    "declares a document type": {"a_xml": b'<!DOCTYPE a [<!ENTITY b "c">]><Autodesk_Cache_File/>'},
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(message):
    put(**{"a_xml": xml(span="250-250"), "a_mc": SOUND, **FAULTS[message]})
    with pytest.raises(DgsimError, match=message):
        read_point_cache("a.xml")


@pytest.mark.parametrize("what", ["samples", "channels", "points", "bytes of XML"])
def test_limits(what, monkeypatch):
    put(a_xml=xml(), a_mc=SOUND)
    monkeypatch.setitem(MOST, what, 0)
    with pytest.raises(DgsimError, match=f"{what}, and the most is 0"):
        read_point_cache("a.xml")


def test_a_long_cache_is_not_loaded_whole():
    write("a.xml", np.broadcast_to(np.ones((10_000, 3), np.float32), (200, 10_000, 3)))
    tracemalloc.start()
    total = sum(points.sum() for points in read_point_cache("a.xml").samples)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == 6e6 and peak < Path("a.mcx").stat().st_size / 10


@pytest.mark.parametrize(("name", "wide"), [("a.mc", False), ("a.mcx", True)])
def test_what_is_written_is_what_is_built_by_hand(name, wide):
    assert write(name, SAMPLES) == ["a.xml", name]
    assert walk(Path(name).read_bytes()) == walk(data(cloth(), wide))


def test_files_for_frames_replace_those_between_them():
    assert write("aFrame#.mc", SAMPLES, step=0.5)[1:] == ["aFrame1.mc", "aFrame1Tick125.mc", "aFrame2.mc"]
    assert np.array_equal(samples_in(Path("aFrame1Tick125.mc"))[375]["clothShape"], SAMPLES[1])
    write("aFrame#.mc", SAMPLES[:2])
    assert sorted(path.name for path in Path().iterdir()) == ["a.xml", "aFrame1.mc", "aFrame2.mc"]


@pytest.mark.parametrize("name", ["a.xml", "aFrame#.mcx"])
def test_a_rate_that_ticks_do_not_divide(name):
    write(name, SAMPLES, fps=23.976, start=1001)
    cache = read_point_cache("a.xml", Reading(fps=23.976))
    assert timing(cache) == (1001, 1, 3) and np.array_equal(cache.samples, SAMPLES)


@pytest.mark.parametrize("name", ["a.xml", "aFrame#.mcx"])
def test_a_failure_keeps_the_old_cache_or_the_good_frames(name):
    write(name, SAMPLES)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(DgsimError, match="not finite"):
        write(name, SAMPLES * np.nan)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    with pytest.raises(DgsimError, match="not finite"):
        write(name, [SAMPLES[2], SAMPLES[0] * np.nan])
    assert np.array_equal(read_point_cache("a.xml").samples, SAMPLES[2:])


def test_mayas_one_file_is_written_again_chunk_for_chunk(shared_data):
    source = shared_data / "maya/shirt_fold.xml"
    cache = read_point_cache(source)
    assert timing(cache) == (0, 1, 129)
    write("a.xml", cache.samples, name="nClothShape1", start=0)
    assert walk(Path("a.mcx").read_bytes()) == walk(source.with_suffix(".mcx").read_bytes())

    def elements(path):
        return [(it.tag, list(it.items())) for it in ElementTree.parse(path).iter() if it.tag != "extra"]

    assert elements("a.xml") == elements(source)


def test_mayas_frame_is_written_again_byte_for_byte(shared_data):
    source = shared_data / "maya/nClothFrame3.mc"
    write("aFrame#.mc", read_point_cache(source).samples, name="nClothShape1", start=3)
    assert Path("aFrame3.mc").read_bytes() == source.read_bytes()


def test_mayas_particles(shared_data):
    source, mcc = shared_data / "maya/particles_drag.mc", DIALECTS["mcc"]
    cache = NCache(source)
    assert [len(cache.at("testParticleShape_position", tick)) for tick in (250, 500, 600, 2500)] == [
        0,
        4,
        4,
        37,
    ]
    speeds = [np.linalg.norm(cache.at("testParticleShape_velocity", tick)[0]) for tick in (2250, 2500)]
    assert speeds[1] / speeds[0] == pytest.approx(0.990058, abs=1e-5)
    samples = [sample_bytes(mcc, tick, cache.sample(index)) for index, tick in enumerate(cache.ticks)]
    assert b"".join([header_bytes(mcc, 0, 1), *samples]) == source.read_bytes()
    with pytest.raises(DgsimError, match="testParticleShape is particles"):
        read_point_cache(source)


def test_a_frame_that_is_rewritten_while_the_cache_is_open_is_refused():
    write("aFrame#.mcx", SAMPLES)
    cache = NCache("a.xml")
    Path("aFrame3.mcx").write_bytes(data(cloth([750], tag="DVCA"), per_frame=True, wide=True))
    with pytest.raises(DgsimError, match=r"aFrame3\.mcx: the file changed while it was in use"):
        cache.at("clothShape", 750)
