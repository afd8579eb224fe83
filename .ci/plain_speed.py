"""Print the nanoseconds a pull of two baselines on the `uniform` preset, as JSON.

Y is MARS as it is defined, in batched numpy. C is UCB1 as a compiled loop, and is left out where
there is no `cc`. Neither shares any code with mars.
"""

import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

MEANS = 1 / np.arange(1, 6)
RUNS = 32
HORIZON = 2000
PIECES = 1000  # M, which is 1/δ
PREFIX = 10  # the rewards on which the sub-samples must differ

UCB1_IN_C = r"""
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

int main(void) {
    const int arms = 5, runs = 100, horizon = 200000;
    uint64_t bits = 1;
    long on_best = 0;
    clock_t began = clock();
    for (int run = 0; run < runs; run++) {
        double total[5] = {0}, count[5] = {0};
        for (int t = 0; t < horizon; t++) {
            int leader = t < arms ? t : 0;
            double highest = -INFINITY, width = 2 * log(t);
            for (int k = 0; t >= arms && k < arms; k++) {
                double bound = total[k] / count[k] + sqrt(width / count[k]);
                if (bound > highest) {
                    highest = bound;
                    leader = k;
                }
            }
            bits = bits * 6364136223846793005u + 1442695040888963407u;  /* Knuth's generator */
            total[leader] += 1.0 / (leader + 1) + (bits >> 11) / 4503599627370496.0 - 1;
            count[leader] += 1;
            on_best += leader == 0;
        }
    }
    double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    printf("%f %ld\n", seconds * 1e9 / runs / horizon, on_best);
}
"""


def plain_mars(rng: np.random.Generator) -> float:
    """Play a batch, with every sub-sample updated at every pull, and return its mean regret."""
    rows = RUNS * len(MEANS)  # a run's arms have consecutive rows
    first_rows = np.arange(0, rows, len(MEANS))
    subsets = 1 + rng.random((rows, 2**PREFIX - 1)).argsort()[:, : PIECES - 1]
    sums = np.zeros(subsets.shape)
    sizes = np.zeros(subsets.shape, np.float32)
    pulls = np.zeros(rows, int)
    greatest = np.full(rows, -np.inf)
    bounds = np.full((RUNS, len(MEANS)), np.inf)
    for _ in range(HORIZON):
        leading = bounds == bounds.max(axis=1, keepdims=True)
        arms = (leading + rng.random(bounds.shape)).argmax(axis=1)
        pulled = first_rows + arms
        rewards = MEANS[arms] + 2 * rng.random(RUNS) - 1

        random_bytes = rng.bit_generator.random_raw((RUNS, 16)).view(np.uint8)
        holds = np.unpackbits(random_bytes, axis=1, count=PIECES - 1)
        earlier = pulls[pulled]
        for run in np.flatnonzero(earlier < PREFIX):
            holds[run] = subsets[pulled[run]] >> earlier[run] & 1
        new_sums, new_sizes = sums[pulled], sizes[pulled]
        new_sums += holds * rewards[:, None]
        new_sizes += holds
        sums[pulled] = new_sums
        sizes[pulled] = new_sizes
        count = earlier + 1
        pulls[pulled] = count
        greatest[pulled] = np.maximum(greatest[pulled], rewards)

        new_sums /= np.maximum(new_sizes, 1)
        bound = np.where(count < PREFIX, greatest[pulled], new_sums.max(axis=1))
        bound[np.log2(PIECES * rng.random(RUNS)) >= count] = np.inf  # with chance 1 − 2^T/M
        bounds.ravel()[pulled] = bound
    return float((pulls.reshape(RUNS, -1) @ (MEANS.max() - MEANS)).mean())


def time_plain_mars() -> float:
    rng, seconds = np.random.default_rng(0), []
    for _ in range(5):
        began = time.perf_counter()
        plain_mars(rng)
        seconds.append(time.perf_counter() - began)
    return float(np.median(seconds)) * 1e9 / (RUNS * HORIZON)


def time_compiled_ucb1() -> float:
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "ucb1.c"), Path(folder, "ucb1")
        source.write_text(UCB1_IN_C)
        subprocess.run(["cc", "-O2", source, "-o", program, "-lm"], check=True)
        return float(subprocess.check_output([program]).split()[0])


if __name__ == "__main__":
    found = {"Y": time_plain_mars()}
    if shutil.which("cc"):
        found["C"] = time_compiled_ucb1()
    print(json.dumps(found))
