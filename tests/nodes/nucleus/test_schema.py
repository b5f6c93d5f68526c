"""The simulation nodes against Maya's attribute tables."""

import csv

import numpy as np
import pytest

from dgsim.graph import Shape
from dgsim.nodes.nucleus import NCloth, NRigid, Nucleus
from dgsim.nodes.transform import Transform

KINDS = [
    (Nucleus, Transform, ["nucleus"]),
    (NCloth, Shape, ["nBase", "nCloth"]),
    (NRigid, Shape, ["nBase", "nRigid"]),
]


@pytest.fixture
def maya_rows(shared_data):
    def read(tables):
        texts = [(shared_data.parent / f"maya/attributes/{name}.tsv").read_text("utf-8") for name in tables]
        rows = [row for text in texts for row in csv.DictReader(text.splitlines(), delimiter="\t")]
        return {row["long"]: row for row in rows}

    return read


@pytest.mark.parametrize(("kind", "base", "tables"), KINDS)
def test_names_types_and_defaults_are_mayas(kind, base, tables, maya_rows):
    rows = maya_rows(tables)
    for attribute in kind.attributes:
        if attribute.name not in rows or attribute in base.attributes:
            continue
        row, name = rows[attribute.name], attribute.name
        assert (attribute.short, attribute.type) == (row["short"], row["type"]), name
        for flag in ("array", "keyable"):
            assert getattr(attribute, flag) == (flag in row["flags"].split(",")), (name, flag)
        if row["default"]:
            assert np.ravel(attribute.default).tolist() == list(map(float, row["default"].split())), name
        if row["enum"]:
            assert ":".join(f"{label}={value}" for label, value in attribute.labels.items()) == row["enum"]
        for limit in ("min", "max"):
            assert not row[limit] or getattr(attribute, limit) == float(row[limit]), (name, limit)


@pytest.mark.parametrize(("kind", "base", "tables"), KINDS)
def test_our_own_attributes_take_none_of_mayas_names(kind, base, tables, maya_rows):
    rows = maya_rows(tables)
    taken = {row[column] for row in rows.values() for column in ("long", "short")}
    ours = {name for name, attribute in kind.schema.by_name.items() if attribute.name not in rows}
    assert not ours & taken
