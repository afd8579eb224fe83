import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mars_cli import InputError, limits
from mars_cli.data.cells import escape, unescape
from mars_cli.data.options import Reading
from mars_cli.data.reader import read_table

CLEAN = "arm,reward\ncafé,1.5\nb 2,1200\ncafé,-3\n"
PULLS = {"café": [1.5, -3], "b 2": [1200]}
WIDE = {"a": [1.5, 3, 4], "b": [2, 7.25]}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("reader") / "data.txt"

    def read(text, **flags):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        log = read_table([str(path)], Reading.of(flags, "data"))
        read.notes = " ".join(log.notes)
        return {arm: sample.rewards.tolist() for arm, sample in log.samples().items()}

    return read


@pytest.mark.parametrize("header", ["arm,reward", "Variant,Time (ms)"])
@pytest.mark.parametrize(
    "change",
    [
        lambda t: t,
        lambda t: t.replace(",", ";"),
        lambda t: t.replace(",", "\t"),
        lambda t: t.replace(",", "    "),
        lambda t: t.replace(",", " , "),
        lambda t: t.replace(",", ";").replace(".", ","),
        lambda t: t.replace(",", "\t").replace("1200", "1.200,0").replace("1.5", "1,5"),
        lambda t: t.replace("1200", '"1,200.0"'),
        lambda t: t.replace("1200", "1\u202f200").replace("-", "−"),
        lambda t: t.replace("café", ' "café" ', 1),
        lambda t: t.replace("café", "cafe\u0301", 1),
        lambda t: t.replace("\n", "\r"),
        lambda t: "\ufeff" + t.replace("\n", "\r\n"),
        lambda t: t.replace("\n", "\n\n,\n"),
        lambda t: "," + t.replace(",", ",,").replace("\n", ",\n,"),
        lambda t: t.replace("arm,reward", "ARM,Reward"),
        lambda t: "Results of the trial\n\n" + t,
        lambda t: "Seed,42\nResults, March\n" + t,
        lambda t: "Results,\n,\n" + t,
        lambda t: "sep=;\n" + t.replace(",", ";"),
        lambda t: "# one, two; three\n" + t + "# stopped, for lunch\n",
        lambda t: t.replace("\nb 2", "\n" + t.split("\n")[0] + "\nb 2"),
        lambda t: t.split("\n", 1)[1],
        lambda t: t.replace("\ncafé", "\nb 2,NA\ncafé", 1) + "b 2,\nb 2\nb 2,nan\n",
    ],
)
def test_a_file_as_saved_reads_as_the_clean_one(read, header, change):
    assert read(change(CLEAN.replace("arm,reward", header))) == PULLS


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("arm,reward\n1,TRUE\n02,false\n", {}, {"1": [1], "02": [0]}),
        ("arm,reward\nNA,1\n#1,2\n", {}, {"NA": [1], "#1": [2]}),
        ("arm,reward\nmean,1\nmean,2\n", {}, {"mean": [1, 2]}),
        ('"x" "y"\n"1" "a b" 5\n"2" "c" 6\n', {}, {"a b": [5], "c": [6]}),
        (",x,y\n0,a,5\n1,c,6\n", {}, {"a": [5], "c": [6]}),
        ("k,x,y\nu,a,1\nv,a,2\nw,a,3\n", {"where": ["K=u", "k=w"]}, {"a": [1, 3]}),
        ("x,y,z\n1,2,3\n", {"arm_column": "Z", "reward_column": "x"}, {"3": [1]}),
        ("a,b\n1.5,2\n3,7.25\n4\n", {"wide": True}, WIDE),
        (",a,who,b\n0,1.5,x,2\n1,3,y,NA\n2,4,z,7.25\n", {"wide": True}, WIDE),
        ("Title\nid;a;b\n7;1,5;2\n8;3;7,25\n9;4;\n", {"wide": True}, WIDE),
        ("b,c,a\n2,0,1.5\n7.25,0,3\n,0,4\n", {"columns": "A,b"}, WIDE),
        ("10,20\n0.5,1\n", {"wide": True}, {"10": [0.5], "20": [1]}),
        ("a\n3\n1\n", {"wide": True}, {"a": [3, 1]}),
        ("a\n1,5\n2,5\n", {"wide": True, "decimal": ","}, {"a": [1.5, 2.5]}),
        ("a b\n1,5 2,5\n1,7 2,2\n", {"wide": True}, {"a": [1.5, 1.7], "b": [2.5, 2.2]}),
        ("x   time, ms\nA   1,5\nB   2,5\n", {}, {"A": [1.5], "B": [2.5]}),
        ("arm reward\nA 1,5\nB 2,5\n", {}, {"A": [1.5], "B": [2.5]}),
        ("x y,ms\nlevel 1,5\nlevel 2,6\n", {}, {"level 1": [5], "level 2": [6]}),
        ("# a b\n1.5 2.5\n", {"wide": True}, {"a": [1.5], "b": [2.5]}),
        ("# a,b\n1.5,2.5\n", {"wide": True}, {"a": [1.5], "b": [2.5]}),
        ("   arm  reward\n0    A     1.5\n1    B     2.5\n", {}, {"A": [1.5], "B": [2.5]}),
        ("run,arm,reward\n1,A,1\n#2,A,99\n3,A,2\n", {}, {"A": [1, 2]}),
        ("a,b\n1,2\n#N/A,3\n4,5\n", {"wide": True}, {"a": [1, 4], "b": [2, 3, 5]}),
        ("\ufeffarm,reward\na,1\n\ufeffarm,reward\na,2\n", {}, {"a": [1, 2]}),
        ("arm,reward,ok\na,1,TRUE\na,2,true\na,3,no\n", {"where": {"ok": True}}, {"a": [1, 2]}),
        (
            "run,a\n1,5\n3,7\nMean,6\nStd dev,1\nMax,7",
            {"wide": True, "totals": "skip"},
            {"a": [5, 7]},
        ),
    ],
)
def test_layouts(read, text, flags, expected):
    assert read(text, **flags) == expected


@pytest.mark.parametrize(
    ("text", "given", "message", "cure", "expected"),
    [
        ('arm,reward\na,"1,200"', {}, "line 2.*--decimal", {"decimal": "."}, {"a": [1200]}),
        ("arm;reward\na;1,200", {}, "line 2.*--decimal", {"decimal": ","}, {"a": [1.2]}),
        (
            "arm;reward\na;987\na;1.200",
            {},
            "line 3.*--decimal",
            {"decimal": ","},
            {"a": [987, 1200]},
        ),
        ("arm,reward\na,1\nA,2", {}, "line 3.*--arm-case", {"arm_case": "merge"}, {"a": [1, 2]}),
        (
            "arm,reward\na,1\nA,2",
            {},
            "line 3.*--arm-case",
            {"arm_case": "keep"},
            {"a": [1], "A": [2]},
        ),
        ("arm,reward\na,1\nTotal,1", {}, "line 3.*--totals", {"totals": "skip"}, {"a": [1]}),
        ("arm,reward\nsum,1", {}, "line 2.*--totals", {"totals": "keep"}, {"sum": [1]}),
        ("n,a\nx,4\nAverage,4", {"wide": True}, "line 3.*--totals", {"totals": "skip"}, {"a": [4]}),
        ("a\n4\n1\n2\n7", {"wide": True}, "line 5.*--totals", {"totals": "skip"}, {"a": [4, 1, 2]}),
        (CLEAN.encode("cp1252"), {}, "line 2.*--encoding", {"encoding": "cp1252"}, PULLS),
        (CLEAN.encode("utf-16"), {}, "line 1.*--encoding", {"encoding": "utf-16"}, PULLS),
        ("By,me\nSeed,4\nx,y\na,1", {}, "line 3.*--header-line 3", {"header_line": 3}, {"a": [1]}),
        ("a,b\n5,2", {}, "(?s)cannot tell.*--wide", {"wide": True}, {"a": [5], "b": [2]}),
        (
            "0.5,1.5\n5,2",
            {"wide": True},
            "line 1.*--header-line",
            {"header_line": 1},
            {"0.5": [5], "1.5": [2]},
        ),
    ],
)
def test_doubt_names_the_line_and_the_flag_that_settles_it(
    read, text, given, message, cure, expected
):
    with pytest.raises(InputError, match=message):
        read(text, **given)
    assert read(text, **given, **cure) == expected


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (CLEAN + "b 2,inf", {}, "line 5.*infinite"),
        (CLEAN + "b 2,1e999", {}, "line 5.*infinite"),
        (CLEAN + "\nb 2,slow", {}, "line 6.*'slow' is not a number"),
        (CLEAN + "b 2,1_000", {}, "line 5.*not a number"),
        (CLEAN + "b 2,1,5", {}, "line 5.*more cells"),
        (CLEAN + ",4", {}, "line 5.*no arm"),
        ('arm,reward,note\na,1,"oops\na,2,\n', {}, "line 2.*never closed"),
        ("arm;reward\na;1.5\na;2,5", {}, "line 3.*--decimal"),
        ("x,y\na,slow\na,1\nb,2", {}, "line 2.*not a number"),
        ("a,b\n1,2\n3,oops\n5,6", {"wide": True}, "line 3.*not a number"),
        ("a  b\n1  2\n   4\n5  6", {"wide": True}, "line 3.*Write NA"),
        ("a,a\n1,2", {"wide": True}, "two columns are named"),
        ("x,y,z\na,1,2", {}, "(?s)cannot tell.*--arm-column"),
        (CLEAN, {"reward_column": "rewad"}, "Did you mean 'reward'"),
        (CLEAN, {"where": "arm=tea"}, "no row has tea, only b 2, café"),
        ("", {}, "no rewards"),
        ("arm,user,converted\nA,101,yes\nB,102,no", {}, "which columns hold the rewards"),
        ("variant,ms\nC,timeout\nB,12\nB,13", {}, "line 1.*--header-line"),
        ("a,b\n(ms),(s)\n1.5,2.5", {"wide": True}, "line 1.*--header-line"),
        ("ms\n1,5\n2,5\n1,7", {"wide": True}, "line 2.*--decimal"),
        ("# a,b\n15,25\n16,27", {"wide": True}, "line 2.*--header-line"),
        ("d,a\nMon,1\nTotal (1 day),1", {"wide": True}, "line 3.*--totals"),
        ("a\n10.12\n12.13\n11.14\n33.4", {"wide": True}, "line 5.*--totals"),
        ("arm\t\treward\nA\t\t1.5\nlonger\t2.5", {}, "line 3.*--delimiter space"),
        ("arm,reward\n1,5\n1.0,6", {}, "line 3.*--arm-case"),
    ],
)
def test_errors(read, text, flags, message):
    with pytest.raises(InputError, match=message):
        read(text, **flags)


def test_what_is_skipped_is_noted(read):
    read(CLEAN + "b 2,NA\nc,\n")
    assert "skipped 2 missing rewards, from line 5" in read.notes
    assert "left out 'c'" in read.notes
    read("day,a\n1,5\n2,3\n", wide=True)
    assert "'day' (a row index)" in read.notes


@pytest.mark.parametrize(("limit", "value"), [("ROWS", 2), ("DATA_BYTES", 20), ("ARMS", 1)])
def test_limits(read, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match="limit"):
        read(CLEAN)


def test_files_and_standard_input_are_joined(mars, tmp_path):
    (tmp_path / "one.csv").write_text("arm,reward\na,1\n")
    rows = mars("bounds one.csv - -f csv", stdin="ms;kind\n3;a\n0;b").rows
    assert [(row["arm"], row["count"], row["mean"]) for row in rows] == [("a", 2, 2), ("b", 1, 0)]


names = st.text("ab1,;| \"'=é", min_size=1, max_size=4).filter(lambda s: s == s.strip())


@given(st.lists(st.tuples(names, st.floats(-1e9, 1e9)), min_size=1), st.sampled_from(",\t|"))
def test_what_the_csv_module_writes_is_read_back(read, rows, delimiter):
    text, expected = io.StringIO(), {}
    csv.writer(text, delimiter=delimiter).writerows(
        [("arm", "reward"), *((escape(a), x) for a, x in rows)]
    )
    for arm, reward in rows:
        expected.setdefault(arm, []).append(reward)
    # If the last reward happens to be the sum of the others, the reader asks whether it is a total.
    assert read(text.getvalue(), totals="keep") == expected


@given(
    st.lists(st.tuples(st.sampled_from(["a", "b c", "Ü"]), st.integers(-9, 999)), min_size=1),
    st.sampled_from([",", ";", "\t", "   "]),
    st.sampled_from(["", "Timings of March\n", "# a note\n\n"]),
    st.lists(
        st.tuples(st.integers(0, 30), st.sampled_from(["", "# later", "a{0}NA", "arm{0}reward"]))
    ),
)
def test_clutter_changes_no_reward(read, rows, mark, title, clutter):
    lines, expected = [f"{arm}{mark}{x / 4}" for arm, x in rows], {}
    for at, line in clutter:
        lines.insert(at, line.format(mark))
    for arm, x in rows:
        expected.setdefault(arm, []).append(x / 4)
    assert read(f"{title}arm{mark}reward\n" + "\n".join(lines)) == expected


@given(
    st.integers(0, len(CLEAN)), st.sampled_from([*',;\t "#\n1.-a{[', "NA", "Total"]), st.booleans()
)
def test_a_slip_gives_a_message_or_loses_at_most_a_row(read, at, slip, wide):
    try:
        found = read(CLEAN[:at] + slip + CLEAN[at:], wide=wide)
    except InputError as error:
        found = None, str(error)
    assert "data.txt" in found[1] if type(found) is tuple else sum(map(len, found.values())) >= 2


@given(st.text("'=+-@1a\t"))
def test_escaping_can_be_undone(text):
    assert unescape(escape(text)) == text
    assert not escape(text).startswith(("=", "@", "\t"))
