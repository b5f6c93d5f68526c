"""The simulation nodes against Maya's attribute tables, in both directions."""

import csv

import numpy as np
import pytest

from dgsim.nodes.nucleus import NCloth, NRigid, Nucleus

TABLES = {Nucleus: ["nucleus"], NCloth: ["nBase", "nCloth"], NRigid: ["nBase", "nRigid"]}
FLAGS = ("output", "input", "connectable", "storable", "keyable", "hidden", "array")

pytestmark = pytest.mark.parametrize("kind", TABLES, ids=lambda kind: kind.type_name)


@pytest.fixture
def rows(kind, shared_data):
    paths = [shared_data.parent / f"maya/attributes/{name}.tsv" for name in TABLES[kind]]
    tables = [csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t") for path in paths]
    return {row["long"]: row for table in tables for row in table}


def differences(attribute, row):
    """What is not as the row has it, as the field's name, ours and Maya's."""
    flags = row["flags"].split(",")
    parent = next((flag.removeprefix("parent=") for flag in flags if flag.startswith("parent=")), None)
    labels = ":".join(f"{label}={value}" for label, value in getattr(attribute, "labels", {}).items())
    fields = {
        "short": (attribute.short, row["short"]),
        "type": (attribute.type, row["type"]),
        "labels": (labels, row["enum"]),
        "parent": (attribute.parent and attribute.parent.name, parent),
        **{flag: (getattr(attribute, flag), flag in flags) for flag in FLAGS},
    }
    if row["default"]:
        fields["default"] = np.ravel(attribute.default).tolist(), list(map(float, row["default"].split()))
    # Where Maya has no limit, ours may refuse what has no meaning, such as a negative stiffness.
    fields |= {
        limit: (getattr(attribute, limit), float(row[limit])) for limit in ("min", "max") if row[limit]
    }
    # Outside the specification the table only guesses at this flag, and what is computed is never stored.
    if row["source"] != "spec" and attribute.computed:
        del fields["storable"]
    return [(name, *pair) for name, pair in fields.items() if pair[0] != pair[1]]


def test_names_types_defaults_limits_and_flags_are_mayas(kind, rows):
    found = {one.name: differences(one, rows[one.name]) for one in kind.attributes if one.name in rows}
    assert len(found) > 30
    assert {name: listed for name, listed in found.items() if listed} == {}


def test_every_attribute_of_mayas_is_there(kind, rows):
    assert sorted(rows.keys() - {attribute.name for attribute in kind.attributes}) == []


def test_our_own_attributes_take_none_of_mayas_names(kind, rows):
    taken = {row[column] for row in rows.values() for column in ("long", "short")}
    ours = {name for name, attribute in kind.schema.by_name.items() if attribute.name not in rows}
    assert not ours & taken
