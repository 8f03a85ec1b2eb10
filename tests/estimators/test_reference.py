"""Global and local regression against answers computed from the definitions."""

import json
from pathlib import Path

import numpy as np
import pytest

import frechet_additive as fa

FILES = sorted((Path(__file__).parents[1] / "reference").glob("*.json"))
CASES = [case for case in (json.loads(f.read_text("utf-8")) for f in FILES) if "model" in case]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_predictions_match_the_reference(case):
    space = fa.get_space(case["space"], **case["space_params"])
    if case["model"] == "global":
        model = fa.GlobalFrechetRegressor(space)
    else:
        model = fa.LocalFrechetRegressor(space, kernel=case["kernel"], bandwidth=case["bandwidth"])
    predictions = model.fit(case["X"], case["Y"]).predict(case["X_new"])
    np.testing.assert_allclose(predictions, case["expected"], rtol=0, atol=case["atol"])
