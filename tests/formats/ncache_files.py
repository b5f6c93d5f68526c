"""nCache files built and taken apart by hand, with none of dgsim's code."""

import struct

import numpy as np

SAMPLES = np.arange(27.0).reshape(3, 3, 3) ** 2
ARRAYS = {"FVCA": (">f4", 3), "DVCA": (">f8", 3), "FBCA": (">f4", 1), "DBLA": (">f8", 1)}


def chunk(tag, data, wide, pads=True):
    head = b"\xfe\x7f\0\0" + struct.pack(">Q", len(data)) if wide else struct.pack(">I", len(data))
    return tag.encode() + head + data + bytes(-len(data) % (8 if wide else 4) * pads)


def group(kind, parts, wide):
    content = kind + b"".join(chunk(tag, data, wide) for tag, data in parts)
    return chunk("FOR8" if wide else "FOR4", content, wide, pads=False)


def data(samples, wide=False, per_frame=False):
    """`samples` maps a tick to channels, and those a name to a tag and values."""
    first = next(iter(samples), 0)
    ends = [struct.pack(">i", tick) for tick in ((first, first) if per_frame else (0, 1))]
    content = group(b"CACH", [("VRSN", b"0.1\0"), ("STIM", ends[0]), ("ETIM", ends[1])], wide)
    for tick, channels in samples.items():
        parts = [] if per_frame else [("TIME", struct.pack(">i", tick))]
        for name, (tag, values) in channels.items():
            parts += [("CHNM", name.encode() + b"\0"), ("SIZE", struct.pack(">I", len(values)))]
            parts.append((tag, np.asarray(values, ARRAYS[tag][0]).tobytes()))
        content += group(b"MYCH", parts, wide)
    return content


def cloth(ticks=(250, 500, 750), tag="FVCA", name="clothShape"):
    return {tick: {name: (tag, points)} for tick, points in zip(ticks, SAMPLES, strict=False)}


def xml(kind="OneFile", format="mcc", span="250-750", per_frame=250, channels=(("clothShape", "positions"),)):
    rows = "".join(
        f'    <channel{index} ChannelName="{name}" ChannelType="FloatVectorArray" '
        f'ChannelInterpretation="{meaning}" SamplingType="Regular" SamplingRate="{per_frame}"/>\n'
        for index, (name, meaning) in enumerate(channels)
    )
    return (
        f'<?xml version="1.0"?>\n<Autodesk_Cache_File>\n  <cacheType Type="{kind}" Format="{format}"/>\n'
        f'  <time Range="{span}"/>\n  <cacheTimePerFrame TimePerFrame="{per_frame}"/>\n'
        f"  <extra>a note</extra>\n  <Channels>\n{rows}  </Channels>\n</Autodesk_Cache_File>\n"
    ).encode()


def seeds():
    two = {250: {}, 375: {"a_positions": ("DVCA", SAMPLES[0]), "a_mass": ("FBCA", [1, 2, 3])}}
    return [data(cloth()), data(cloth(), wide=True), data(two, wide=True), data(cloth([750]), per_frame=True)]


def walk(content):
    """Each group's tag, size and type, with its chunks' tags and data. All padding must be there."""
    wide, place, groups = content.startswith(b"FOR8"), 0, []

    def head():
        nonlocal place
        tag, size = struct.unpack_from(">4s4xQ" if wide else ">4sI", content, place)
        place += 16 if wide else 8
        return tag.decode(), size

    while place < len(content):
        tag, size = head()
        end, kind, chunks = place + size, content[place : place + 4].decode(), []
        place += 4
        while place < end:
            own, length = head()
            chunks.append((own, content[place : place + length]))
            place += length + -length % (8 if wide else 4)
        assert place == end
        groups.append((tag, size, kind, chunks))
    assert place == len(content)
    return groups


def samples_in(path):
    """By tick, and then by channel."""
    header, *groups = walk(path.read_bytes())
    found = {}
    for *_, chunks in groups:
        (tick,) = struct.unpack(">i", dict(chunks).get("TIME") or dict(header[3])["STIM"])
        names = [value[:-1].decode() for tag, value in chunks if tag == "CHNM"]
        arrays = [(np.frombuffer(value, ARRAYS[tag][0]), tag) for tag, value in chunks if tag in ARRAYS]
        shaped = [values.reshape(-1, 3) if ARRAYS[tag][1] == 3 else values for values, tag in arrays]
        found[tick] = dict(zip(names, shaped, strict=True))
    return found
