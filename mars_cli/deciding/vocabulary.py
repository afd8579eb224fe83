"""The words in which a decision is given. Each equals its text, as the columns show it."""

from enum import StrEnum


class _Word(StrEnum):
    def __repr__(self) -> str:
        return repr(self.value)


class Verdict(_Word):
    """One arm against the reference, in the order in which a suite lists them."""

    WORSE = "worse"
    BETTER = "better"
    UNCLEAR = "unclear"
    # A suite's table tells these four from unclear. The column `verdict` does not.
    TOO_FEW = "too few"
    UNMATCHED = "unmatched"
    WITHIN = "within"
    SAME = "same"
    REFERENCE = "reference"
    OUT = "out"  # dropped by `measure`, while it is still running

    def worded(self, is_directed: bool) -> str:
        """Where nothing says that higher is better, call it only higher."""
        plain = {Verdict.BETTER: "higher", Verdict.WORSE: "lower"}
        return self.value if is_directed else plain.get(self, self.value)


class Outcome(_Word):
    """The column `decision`."""

    BEST = "best"
    GOOD_ENOUGH = "good-enough"
    UNCLEAR = "unclear"


class Method(_Word):
    BINOMIAL = "binomial"
    SKEW_T = "skew-t"
    WELCH = "welch"
    TYPICAL_VALUES = "typical-values"
    ORDER_STATISTICS = "order-statistics"
    SIGN_TEST = "sign-test"


class GateResult(_Word):
    PASSED = "passed"
    FAILED = "failed"
    OPEN = "open"  # the data cannot say
    UNDECIDABLE = "undecidable"  # no values could have failed it, with so few rewards
    REFUSED = "refused"  # the question has no answer as it was put
