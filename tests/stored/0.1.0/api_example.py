import mars_cli

experiment = mars_cli.load_experiment(
    arms=["gaussian:mean=1,sd=3", "gaussian:mean=0"],
    policies=["mars", "thompson:variance=9"],
    horizon=500,
    runs=200,
)
for label, result in mars_cli.simulate(experiment).items():
    print(label, result.regret, result.regret_se, result.regrets.max())

heights = [49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48]  # Darwin, 1876
print(mars_cli.interval(heights))  # -1/6 to 41
print(mars_cli.upper_bound(heights, delta=0.01))
print(mars_cli.regret_bound(experiment), mars_cli.corollary_bound(experiment))
