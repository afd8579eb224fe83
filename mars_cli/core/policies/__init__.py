"""The built-in policies. A new one is a file here and a line in this list."""

from mars_cli.core.families import BuiltIn
from mars_cli.core.policies import (
    besa,
    beta_thompson,
    bootstrap_ucb,
    epsilon_greedy,
    giro,
    kl_ucb,
    mars,
    phe,
    rb_sda,
    student_thompson,
    thompson,
    ucb,
    ucb1,
)

POLICIES: dict[str, type[BuiltIn]] = {
    policy.name: policy
    for policy in (
        mars.Mars,
        ucb.Ucb,
        thompson.Thompson,
        phe.Phe,
        giro.Giro,
        besa.Besa,
        bootstrap_ucb.BootstrapUcb,
        ucb1.Ucb1,
        kl_ucb.KlUcb,
        beta_thompson.BetaThompson,
        student_thompson.StudentThompson,
        rb_sda.RbSda,
        epsilon_greedy.EpsilonGreedy,
    )
}
