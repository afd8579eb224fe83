"""The built-in policies. A new one is a file here and a line in this list."""

from mars_cli.core.families import BuiltIn
from mars_cli.core.policies import (
    besa,
    beta_thompson,
    bootstrap_ucb,
    chk,
    epsilon_greedy,
    giro,
    imed,
    jump_ucb,
    kl_ucb,
    lb_sda,
    mars,
    npts,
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
        jump_ucb.JumpUcb,
        chk.Chk,
        imed.Imed,
        npts.Npts,
        lb_sda.LbSda,
    )
}
