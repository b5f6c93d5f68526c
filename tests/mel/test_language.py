import math
import sys
from pathlib import Path

import pytest

from dgsim import DgsimWarning, mel

SAMPLE = Path(__file__).parent / "samples/language.mel"
WORKED = {
    "1 + 2 * 3 - 4 / 2": 5,
    "10 - 3 - 2": 5,
    "$a = {-7 / 2, -7 % 2, 2147483647 + 1, 0xFF}": [-3, -1, -(2**31), 255],
    "7 / 2.0": 3.5,
    "int $i = -3.9": -3,
    'int $i = "12.7cm"': 12,
    '"a" + 1 + 2': "a12",
    '1 + 2 + "a"': "3a",
    '"" + 1.0 + " " + 1.0 / 3 + " " + on + " " + <<1, 2.5, 3>>': "1 0.3333333333 1 1 2.5 3",
    '$x = 1; $x = 2.7; $x += 0.5; $x + ""': "2",
    "float $f = <<3, 4, 0>>": 5.0,
    "vector $v = 2": (2.0, 2.0, 2.0),
    "<<1, 2, 3>> * <<4, 5, 6>>": 32.0,
    "<<1, 0, 0>> ^ <<0, 1, 0>> * 2": (0.0, 0.0, 2.0),
    "vector $v[] = {<<1, 2, 3>>}; $v[0].y": 2.0,
    "matrix $m[2][3]; $m[1][2] = 5; $m * <<1; 2; 3>>": [0.0, 15.0],
    "(int) 2.5 + (float) 1 / 2 + int(1.9)": 3.5,
    "$i = 1; $j = $i++ + ++$i; $j * 10 + $i": 43,
    "$i = 0; 0 && $i++; 1 || $i++; $i": 0,
    "1 < 2 == 1 && !0 ? 0 ? 1 : 2 : 3": 2,
    "int $a[]; $a[2] = 4; $a[size($a)] = $a[9] + 1; $a": [0, 0, 4, 1],
    "string $a[2]; size $a": 2,
    'pow `size "abc"` (`max 1 (`abs -2`)`)': 9.0,
    "$a = {1, 2}; $b = $a; $b[0] = 9; $a": [1, 2],
    "proc fill(int $a[], int $n) { $a = {$n}; $n = 0; } int $b[], $n = 3; fill $b $n; $b[0] + $n": 6,
    "$a = 1; { int $a = 2; $a++; } $a": 1,
    "global int $g = 1; proc a() { global int $g; $g++; } proc b() { $g = 9; } a; b; $g": 2,
    "$r = later(5); proc int later(int $n) { return $n < 2 ? 1 : $n * later($n - 1); } $r": 120,
    "proc int deep(int $n) { if ($n) { return 1 + deep($n - 1); } return 0; } deep 400": 400,
    "proc string half(float $x) { return $x / 2; } half 3": "1.5",
    "$s = 0; for ($i = 0, $j = 9; ; $i++, $j--) { if ($i == 1) continue; if ($i>3) break; $s += $j; } $s": 22,
    "$n = 0; do $n++; while (0); while ($n < 3) $n++; $n": 3,
    '$s = ""; switch (2) { default: $s += "d"; case 1: $s += 1; break; case 3: $s += 3; } $s': "d1",
    '$s = ""; for ($x in {1, 2}) $s += $x; for ($x in {"a"}) $s += $x; $s': "12a",
    'eval("int $made = " + 4); eval "size" "abc"': 3,
    '$s = "a"; evalDeferred "$s += 1"; $s += "b"; evalDeferred "print $s"; $s': "ab",
    'catchQuiet(error("no")) + catchQuiet(`size "a"`) + catchQuiet(`noSuchCommand`)': 2,
    '"a\\"b\\\\c\\n" + "// \\\nd" /* ; */ // ;': 'a"b\\c\n// d',
    'string $t[]; tokenize "/a//b c" "/" $t; $t': ["a", "b c"],
    'string $t[]; tokenize(" a  b", $t)': 2,
    '$a = {substring("cloth", 2, 4), match("[^|]*$", "|a|b"), substitute("o.", "foo.o", "-")}': [
        "lot",
        "b",
        "f-.o",
    ],
    '$a = {match("a|b", "b a|b"), substituteAllString("a.a", "a", "bb"), strip(" a ")}': [
        "a|b",
        "bb.bb",
        "a",
    ],
    '$a = {gmatch("arm_L", "*_[LR]"), startsWith("ab", "a"), endsWith("ab", "a")}': [1, 1, 0],
    'format -s "a" -stringArg 2 "^2s^1s"': "2a",
    'stringArrayRemoveDuplicates(stringArrayCatenate({"b", "a"}, stringToStringArray("a,c", ",")))': [
        "b",
        "a",
        "c",
    ],
    '$a = {"a", "b"}; stringArrayInsertAtIndex(1, $a, "c"); stringArrayFind("b", 0, $a)': 2,
    "$a = {max(1, 2) / 4, min(1, 2.0) / 4, abs(-3), clamp(0, 1, 5), trunc(-1.5)}": [
        0.0,
        0.25,
        3.0,
        1.0,
        -1.0,
    ],
    "seed 4; $a = rand(2, 3); seed 4; $a == rand(2, 3) && $a > 2 && $a < 3 && mag(sphrand(1)) < 1": 1,
    '$a = {dirname("C:\\\\a\\\\b.ma"), basenameEx("/a/b.c.ma"), plugAttr("a.b[0].c")}': [
        "C:/a",
        "b.c",
        "b[0].c",
    ],
    '$a = {exists("ls"), exists("size"), exists("applyPresetToNode"), exists("window")}': [1, 1, 1, 0],
    "0" + " + 1" * 5000: 5000,
    "if (0) 0;" + " else if (0) 0;" * 2000 + " else 7;": 7,
}
REFUSED = {
    "\n$a = 1\n$b = 2;": "line 3: MEL needs ';' before '$b'",
    "if (1) {\nprint 1;\n": "line 2: the text ends where MEL needs a '}' for the '{' of line 1",
    'print "a;\nprint "b";': "line 1: this string does not end",
    "\n/* a": "line 2: this comment never ends",
    "$a = size;": "'size' is no value",
    "proc a() { break; }": "outside any loop",
    "$a = " + "(" * 5000: "nested more than",
    "{" * 5000: "nested more than",
    "$a = " + "`a (" * 5000: "nested more than",
    "$a = " + "!" * 5000 + "1": "nested more than",
    "proc a() {\n a; }\na;": "line 2: calls are nested more than",
    '$s = "eval $s"; eval $s;': "nested more than",
    "$count = 1;\nprint $cuont;": "line 2: $cuont is not declared here",
    "$a = 1; proc b() { print $a; } b;": "$a is not declared",
    "if (1) { $a = 1; } print $a;": "$a is not declared",
    "for ($i = 2; ; $i--)\n\n$x = 1 / $i;": "line 3: this divides by zero",
    "int $a = {1, 2};": "cannot convert",
    '"a" - 1': "'-' does not work on string and int",
    "int $a[]; $a[-1] = 1;": "no index -1",
    "int $a[]; $a[2000000000] = 1;": "cannot hold",
    '$s = "a"; while (1) $s += $s;': "cannot hold",
    "matrix $m[2][2]; $m[2][0] = 1;": "no element",
    "sqrt(-1)": "no value at -1",
    'substring "a" 1': "substring(text, first, last) is given 2",
    "proc a(int $n) {} a;": "a(int $n) is given 0",
    'match "(" "a"': "no regular expression",
    'error -sl 1 "Select a mesh."': "line 1: Select a mesh.",
    "polyPlan;": "no command or procedure 'polyPlan'",
    'system "true"': "'system' is left out",
    "source absent;": "no script 'absent'",
}


@pytest.mark.parametrize("text", WORKED, ids=lambda text: text[:40])
def test_what_mel_works_out(text):
    assert repr(mel.eval(text)) == repr(WORKED[text])


@pytest.mark.parametrize("text", REFUSED, ids=lambda text: text[:40])
def test_a_fault_is_named_with_its_line(text):
    limit = sys.getrecursionlimit()
    with pytest.raises(mel.MelError, match=r"^MEL, line \d+: ") as caught:
        mel.eval(text)
    assert REFUSED[text] in str(caught.value)
    assert mel.eval("1 + 1") == 2 and sys.getrecursionlimit() == limit


def test_angles_are_in_radians_unless_the_name_says_degrees():
    assert mel.eval("rot(<<1, 0, 0>>, <<0, 0, 2>>, deg_to_rad(90))") == pytest.approx((0, 1, 0))
    assert mel.eval("$a = {angle(<<1, 0, 0>>, <<1, 1, 0>>), sind(30), acosd(0.5)}") == pytest.approx(
        [math.pi / 4, 0.5, 60]
    )


def test_warnings_and_caught_errors_are_told():
    for text, message in (
        ('warning "thin"', "thin"),
        ('catch(error("torn"))', "torn"),
        ('int $i = "x"', "'x'"),
    ):
        with pytest.warns(DgsimWarning, match=message):
            mel.eval(text)


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_a_file_runs_however_it_was_saved(encoding, ending, capsys):
    Path("a.mel").write_bytes(SAMPLE.read_text("utf-8").replace("\n", ending).encode(encoding))
    mel.eval("source a")
    assert capsys.readouterr().out == "b\tc 10 -4 -1\n"


def test_a_file_keeps_its_local_procedures_and_finds_its_neighbours(tmp_path, monkeypatch):
    for folder in "rig", "tools":
        Path(folder).mkdir()
    Path("rig/main.mel").write_text('source "parts.mel";\n$n = outer() + onPath();')
    Path("rig/parts.mel").write_text(
        "proc int inner() { return 1; }\nglobal proc int outer() { return inner(); }\n"
        "global proc broken() {\n  inner 1; }"
    )
    Path("tools/onPath.mel").write_text("global proc int onPath() { return 10; }")
    monkeypatch.setenv("MAYA_SCRIPT_PATH", str(tmp_path / "tools"))
    mel.source("rig/main.mel")
    assert mel.eval("$n + outer()") == 12 and not mel.eval("exists inner")
    with pytest.raises(mel.MelError, match=r"parts.mel, line 4: inner\(\) is given 1") as caught:
        mel.eval("\nbroken")
    assert caught.value.lines["MEL"] == 2


def test_text_files_are_written_and_read():
    mel.eval('sysFile -makeDir "out"; $f = `fopen "out/a.txt" "w"`; fprint $f {"a", "b"}; fclose $f;')
    assert Path("out/a.txt").read_text() == "a\nb\n"
    read = '$f = fopen("out/a.txt", "r"); string $l[]; while (!feof($f)) $l[size($l)] = fgetline($f);'
    assert mel.eval(f"{read} fclose $f; $l") == ["a\n", "b\n", ""]
    assert mel.eval('fopen "absent" "r"') == mel.eval('filetest -f "out"') == 0
