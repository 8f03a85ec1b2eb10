import numpy as np
import pandas as pd
import pytest

import frechet_additive as fa


def test_the_example_has_every_airport_day_with_weather():
    X, y, groups = fa.datasets.load_flight_delays()
    assert y.shape == (3 * 364, 100)
    assert y.ids == list(X.index) == list(X["origin"] + "_" + groups)
    assert not X.isna().any(axis=None)
    np.testing.assert_allclose(y.labels, np.linspace(0.005, 0.995, 100))


def test_the_example_equals_the_conversion_of_the_single_flights(data_folder):
    files = [data_folder / "flight_delays" / f for f in ("airport_days.csv", "delays_long.csv.gz")]
    with pytest.warns(fa.responses.DataChangedWarning):
        X, y = fa.responses.load(*files, form="samples", missing="drop")
    bundled = fa.datasets.load_flight_delays()
    pd.testing.assert_frame_equal(bundled.X, X, check_index_type=False)
    np.testing.assert_array_equal(bundled.y, y)
