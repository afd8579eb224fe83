"""Input that is absurd gets exit 2, and input that is valid means what it says."""

from fractions import Fraction
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from mars_cli import InputError, load_experiment


@pytest.mark.parametrize("line", ["batch_runs = 2.5", "told = None", "c: float = None"])
def test_a_plugin_with_an_absurd_attribute(mars, line):
    Path("p.py").write_text(
        f"from mars_cli import Policy\nclass P(Policy):\n name = 'p'\n {line}\n"
        " def index(self): return self.means"
    )
    assert mars("compare --plugin p.py -p p -n 5 -r 9").code == 2


@pytest.mark.parametrize("value", ["9" * 5000, "[" * 5000 + "]" * 5000], ids=["long", "deep"])
def test_toml_at_its_extremes(mars, value):
    Path("my.toml").write_text(f"seed = {value}")
    assert mars("run my.toml").code == 2


@given(st.integers(1, 99), st.integers(1, 999), st.sampled_from(["delta=", " DELTA = "]))
def test_a_spec_means_what_it_says(top, extra, key):
    share = Fraction(top, top + extra)
    [policy] = load_experiment(policies=[f"mars:{key}{share}"]).policies.values()
    assert policy.delta == pytest.approx(float(share))
    with pytest.raises(InputError, match="less than 1"):
        load_experiment(policies=[f"mars:{key}{1 / share}"])


junk = st.recursive(
    st.sampled_from(["gaussian", "", -1.5]),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=2)
        | st.dictionaries(st.sampled_from(["mean", "name", "path"]), inner, min_size=1)
    ),
    max_leaves=4,
)


@given(
    st.lists(st.integers(-99, 99), min_size=1, max_size=5),
    st.fixed_dictionaries({"scale": st.integers(1, 9), "shift": st.integers(-9, 9)}),
    st.sampled_from(["arms", "data", "seed", "scale"]),
    junk,
)
def test_a_document_means_what_it_says_and_junk_in_it_is_refused(
    tmp_path_factory, means, top, key, value
):
    path = tmp_path_factory.getbasetemp() / "any.toml"
    document = top | {"arms": [{"distribution": "uniform", "mean": means}]}
    path.write_text(tomli_w.dumps(document))
    assert load_experiment(path).means.tolist() == [top["scale"] * m + top["shift"] for m in means]
    path.write_text(tomli_w.dumps(document | {key: value}))
    with pytest.raises(InputError):
        load_experiment(path)
