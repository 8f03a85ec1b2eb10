"""Song and Müller's fMRI analysis (their Figure 2 and MPER), on open data.

Their ADNI scans need an application, so this uses 457 children of the CNI 2019 challenge
(Schirmer and others, Medical Image Analysis 70, 2021): the correlations of 12 default-mode
regions, against age, diagnosis and IQ. The predictors explain next to nothing.

    FRECHET_ADDITIVE_DATA=data python examples/fmri_connectivity.py [FOLDER]
"""

import os
import sys
from pathlib import Path

import pandas as pd

import frechet_additive as fa


def main(data, output):
    X, y = fa.responses.load(
        data / "subjects.csv",
        data / "corr_dmn12.npz",
        form="matrices",
        id="subject",
        columns=["age", "diagnosis", "fsiq"],
    )
    published = fa.AdditiveFrechetRegressor("log_cholesky", smoother="local_linear", refine=False)
    scores = fa.compare(X, y, "log_cholesky", models={"algorithm 1": published}, n_repeats=20)
    print("Held out, in 20 repeats of 5 folds:", scores.round(4), sep="\n")

    model = fa.AdditiveFrechetRegressor("log_cholesky").fit(X, y)
    print(fa.term_tests(model, X, y, n_permutations=999, random_state=0))

    # As in the paper: the 10th, 50th and 90th percentiles, and one diagnosis for each.
    percentiles = X[["age", "fsiq"]].quantile([0.1, 0.5, 0.9]).to_dict("list")
    profiles = pd.DataFrame(
        percentiles | {"diagnosis": ["HFA", "ADHD", "Control"]},
        index=[f"{level} predictors" for level in ("low", "middle", "high")],
    )
    output.mkdir(parents=True, exist_ok=True)
    for name, quantity in {"cholesky": "Cholesky factor", "correlation": "correlation"}.items():
        fa.plot_transports(model, profiles, quantity).savefig(output / f"fmri_{name}.png")
    changes = fa.display.profile_effects(model, profiles, "correlation")
    largest = changes.loc[changes["change"].abs().idxmax()]
    print(f"Largest change of a correlation: {largest['change']:+.3f}, {largest['entry']}.")
    print(f"The additive model explains {scores['r2']['additive']:.2%} of the variation.")
    print(f"Saved the figures in {output}.")


if __name__ == "__main__":
    folder = Path(os.environ.get("FRECHET_ADDITIVE_DATA", ""), "fmri_cni")
    if folder.is_dir():
        main(folder, Path(sys.argv[1] if len(sys.argv) > 1 else "demo-output"))
    else:
        print("Skipped: set FRECHET_ADDITIVE_DATA to the folder that holds fmri_cni.")
