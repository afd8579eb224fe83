"""Bayes-UCB for rewards of 0 or 1, with a flat prior (Kaufmann, Cappé and Garivier 2012)."""

from mars_cli.core.arrays import Floats
from mars_cli.core.families import Ranged
from mars_cli.core.formulas import Formula, Totals


class BayesUcb(Ranged, Formula):
    """The 1 − 1/t quantile of Beta(1 + ones, 1 + zeros)."""

    name = "bayes-ucb"
    strict = True
    batch_runs = 250  # a quantile costs as much as a hundred of UCB1's indices

    def score(self, arms: Totals, t: Floats) -> Floats:
        from scipy.special import betaincinv

        quantile: Floats = betaincinv(1 + arms.sums, 1 + arms.pulls - arms.sums, 1 - 1 / t)
        return quantile
