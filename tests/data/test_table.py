"""Files and Python data give the same table of named columns."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mars_cli
from mars_cli import InputError
from mars_cli.data.objects import as_table
from mars_cli.data.options import Reading
from mars_cli.data.reader import read_table
from mars_cli.data.table import Request


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")

    def read(*texts, rewards=(), keys=(), others=False, **flags):
        paths = [folder / f"{n}.csv" for n in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text.replace(" / ", "\n") + "\n", "utf-8")
        request = Request(rewards, keys, others)
        return read_table(list(map(str, paths)), Reading.of(flags, "data"), request)

    return read


def cells(labels):
    return [labels.texts[code] for code in labels.codes]


def values(table):
    return {
        name: [None if np.isnan(x) else x for x in column.values.tolist()]
        for name, column in table.rewards.items()
    }


def test_each_metric_has_its_own_gaps_and_unit(read):
    text = "arm,Score,wait / a,1,5ms / b,NA,2s / a,, / c,,"
    table = read(text, rewards=["score", "wait", "score"])
    assert cells(table.arms) == ["a", "b", "a"]
    assert values(table) == {"score": [1, None, None], "wait": [0.005, 2, None]}
    assert [column.measured_in for column in table.rewards.values()] == ["", "s"]
    assert "left out 'c', with no rewards." in table.notes


def test_arms_and_keys_are_numbered_by_their_first_rewards(read):
    table = read("arm,day,x / a,1, / b,2,5 / a,1,6 / a,,", keys=["day", "DAY"])
    assert list(table.arms.texts) == ["b", "a"]
    assert list(table.labels["day"].texts) == ["2", "1"]
    assert cells(table.labels["DAY"]) == ["1", "2", "1"]
    assert values(table) == {"x": [None, 5, 6]}


def test_several_metrics_share_a_count(read):
    text = "arm,n,clicks,sales / a,10,4,1 / b,0,0,0 / b,20,20,NA"
    table = read(text, rewards=["clicks", "sales"], count_column="n")
    assert table.counts.tolist() == [10, 20]
    assert values(table) == {"clicks": [4, 20], "sales": [1, None]}
    with pytest.raises(InputError, match="line 2: 'sales' is more than 'n'"):
        read(text.replace("4,1", "4,11"), rewards=["clicks", "sales"], count_column="n")


def test_watched_columns_are_joined_over_the_files(read):
    table = read("arm,reward,who,why / u,1,u1,x / u,2,,y", "arm,reward / b,3", others=True)
    assert cells(table.labels["who"]) == ["u1", "", ""]


def test_wide_files_give_each_row_an_item(read):
    table = read("a,b / 1.5,2 / 3,", "b,a / 5,6", wide=True)
    assert cells(table.arms) == ["a", "b", "a", "b", "b", "a"]
    assert values(table) == {"reward": [1.5, 2, 3, None, 5, 6]}
    assert table.items.tolist() == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"rewards": ["z"]}, "unknown metric 'z'. Choose from: x, y."),
        ({"rewards": ["x", "y"], "wide": True}, "in wide form"),
        ({"rewards": ["x"], "reward_column": "y"}, "takes the place"),
        ({"rewards": ["x"], "keys": ["arm"]}, "two parts"),
        ({"rewards": ["x"], "keys": ["who"]}, "unknown column 'who'"),
        ({"rewards": ["x"], "keys": ["y"]}, "line 3: 'y' is empty"),
    ],
)
def test_bad_requests(read, asked, message):
    with pytest.raises(InputError, match=message):
        read("arm,x,y / a,1,2 / b,3,", **asked)


rows = st.lists(
    st.tuples(st.sampled_from("abé"), st.integers(1, 30), st.none() | st.floats(-9, 9)),
    min_size=1,
).filter(lambda rows: any(x is not None for _, _, x in rows))


@given(rows, st.sampled_from([list, np.array, pd.Series]))
def test_a_long_frame_gives_the_table_of_its_file(read, rows, kind):
    arms, users, rewards = map(list, zip(*rows, strict=True))
    rewards = [np.nan if x is None else x for x in rewards]
    columns = {"arm": kind(arms), "user": kind(users), "x": kind(rewards)}
    table = as_table(columns, arm="arm", request=Request(keys=["user"]))
    expected = read(pd.DataFrame(columns).to_csv(index=False), keys=["user"], totals="keep")
    assert values(table) == values(expected)
    for ours, theirs in [
        (table.arms, expected.arms),
        (table.labels["user"], expected.labels["user"]),
    ]:
        assert list(ours.texts) == list(theirs.texts)
        assert ours.codes.tolist() == theirs.codes.tolist()


def test_a_frames_dates_categories_and_gaps_become_text():
    frame = pd.DataFrame(
        {
            "arm": pd.Categorical(["a", "b"], ["z", "a", "b"]),
            "day": pd.to_datetime(["2024-01-02", None]),
            "user": pd.array([7, None], "Int64"),
            "n": [10, 20],
            "k": [1, 2],
        },
        index=[5, 3],
    )
    table = as_table(frame, arm="arm", count="n", request=Request(["k"], others=True))
    assert list(table.arms.texts) == ["a", "b"]
    assert table.counts.tolist() == [10, 20]
    assert cells(table.labels["day"]) == ["2024-01-02", ""]
    assert cells(table.labels["user"]) == ["7", ""]


@pytest.mark.parametrize(
    ("data", "asked", "message"),
    [
        ({"arm": ["a", None], "x": [1, 2]}, {}, "position 1: there is a reward but no arm"),
        ({"arm": ["a", "b"], "x": [1]}, {}, "one length"),
        ({"arm": ["a"], "x": [1], "y": [2]}, {}, "which columns hold the rewards"),
        ({"arm": ["a"], "x": ["slow"]}, {}, "'slow' is not a number"),
        ({"arm": ["a"], "x": [np.inf]}, {}, "finite"),
        ({"arm": ["a"], "x": [3], "n": [2]}, {"count": "n"}, "'x' is more than 'n'"),
        ({"arm": ["a"], "x": [1]}, {"paired": True}, "pair_by="),
        ({"group": ["a"], "x": [1]}, {}, "unknown column 'arm'"),
        ({"arm": pd.Series(["a", "b"]), "x": pd.Series([1, 2], [1, 0])}, {}, "indexes differ"),
        ({"a": [1]}, {"arm": None, "request": Request(keys=["a"])}, "with arm="),
    ],
)
def test_bad_long_data(data, asked, message):
    with pytest.raises(InputError, match=message):
        as_table(data, **{"arm": "arm"} | asked)


def test_series_are_paired_by_their_indexes():
    data = {"a": pd.Series([1, 2, 3], [10, 9, 2]), "b": pd.Series([4, 5], [2, 10])}
    assert as_table(data, paired=True).items.tolist() == [2, 1, 0, 0, 2]


@pytest.mark.parametrize("kind", ["int64", "float64", "category", "str"])
def test_a_frames_run_column_is_no_arm(kind):
    frame = pd.DataFrame({"run": [1, 2, 3], "a": [0.5, 0.6, 0.7], "b": [0.1, 0.2, 0.3]})
    table = as_table(frame.astype({"run": kind}))
    assert list(table.arms.texts) == ["a", "b"]
    assert "'run' (a row index)" in table.notes[0]


def test_a_list_is_not_paired_with_a_series_that_has_an_index_of_its_own():
    data = {"a": pd.Series([1, 2, 3], [2, 1, 0]), "b": pd.Series([1, 2, 4]), "c": [1, 2, 5]}
    with pytest.raises(InputError, match="cannot be paired"):
        mars_cli.decide(data, paired=True)


def test_a_category_that_never_comes_is_named():
    frame = pd.DataFrame({"arm": pd.Categorical(list("aabb"), list("abz")), "x": [1, 2, 3, 4]})
    assert as_table(frame.groupby("arm", observed=False)["x"]).empty_arms == ("z",)
