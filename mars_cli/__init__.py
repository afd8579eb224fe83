"""Multi-armed bandits with MARS. The names in `__all__` are public; see docs/python.md."""

from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = [
    "Experiment",
    "InputError",
    "Policy",
    "Result",
    "RunError",
    "corollary_bound",
    "interval",
    "load_experiment",
    "regret_bound",
    "simulate",
    "upper_bound",
]

if TYPE_CHECKING:
    from mars_cli.analysis.results import Result
    from mars_cli.api import (
        corollary_bound,
        interval,
        load_experiment,
        regret_bound,
        simulate,
        upper_bound,
    )
    from mars_cli.core.policy import Policy
    from mars_cli.errors import InputError, RunError
    from mars_cli.experiment.model import Experiment
else:

    def __getattr__(name: str) -> Any:
        """Import on first use, so that `mars --help` need not wait for numpy."""
        if name not in __all__:
            raise AttributeError(f"module 'mars_cli' has no attribute '{name}'")
        from mars_cli import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
