"""How often Fréchet ANOVA rejects at 5%, with three equal groups of one distribution.

python benchmarks/anova.py [--reps 1000]
"""

import argparse

import numpy as np
from selection import SPACES

import frechet_additive as fa


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reps", type=int, default=1000)
    reps = parser.parse_args().reps
    print("| Space | Rows in a group | Permutations | χ² |\n|---|---|---|---|")
    for space, responses in SPACES.items():
        for size in (10, 50):
            rng, groups, p_values = np.random.default_rng(size), np.arange(3 * size) % 3, []
            for _ in range(reps):
                y = responses(np.zeros((3 * size, 3)), rng.normal(size=(3 * size, 6)))
                test = fa.frechet_anova(y, groups, space, n_permutations=19, random_state=rng)
                p_values.append([test.p_value, test.asymptotic_p_value])
            permuted, asymptotic = np.mean(np.array(p_values) <= 0.05, axis=0)
            print(f"| {space} | {size} | {permuted:.1%} | {asymptotic:.1%} |", flush=True)


if __name__ == "__main__":
    main()
