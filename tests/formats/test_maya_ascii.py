import pytest

from dgsim.formats.maya_ascii import Quoted, words


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r'"a\nb\tc\rd"', "a\nb\tc\rd"),
        (r'"C:\\new\\\"it\""', 'C:\\new\\"it"'),
        ('("one; " // remark\n + "-two")', "one; -two"),
    ],
)
def test_a_string_is_unescaped_and_joined(written, meant):
    (word,) = words(written)
    assert word == meant and isinstance(word, Quoted)
