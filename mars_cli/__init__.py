"""Multi-armed bandits with MARS. The names in `__all__` are public; see docs/python.md."""

from typing import TYPE_CHECKING, Any

from mars_cli.version import __version__ as __version__

__all__ = [
    "Agent",
    "Decision",
    "Distribution",
    "Duels",
    "Experiment",
    "History",
    "InputError",
    "Moments",
    "Policy",
    "Result",
    "RunError",
    "corollary_bound",
    "decide",
    "interval",
    "load_experiment",
    "regret_bound",
    "shares",
    "simulate",
    "upper_bound",
]

if TYPE_CHECKING:
    from mars_cli.api import (
        Decision,
        corollary_bound,
        decide,
        interval,
        load_experiment,
        regret_bound,
        shares,
        simulate,
        upper_bound,
    )
    from mars_cli.choosing.agent import Agent
    from mars_cli.core.policy import Policy
    from mars_cli.core.quantiles import Distribution
    from mars_cli.core.trackers.duels import Duels
    from mars_cli.core.trackers.history import History
    from mars_cli.core.trackers.moments import Moments
    from mars_cli.errors import InputError, RunError
    from mars_cli.racing.experiment.model import Experiment
    from mars_cli.racing.summaries import Result
else:

    def __getattr__(name: str) -> Any:
        """Import on first use, so that `mars --help` need not wait for numpy."""
        if name not in __all__:
            raise AttributeError(f"module 'mars_cli' has no attribute '{name}'")
        from mars_cli import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
