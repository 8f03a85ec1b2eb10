"""Accuracy on the bundled flight delays, by the protocol of docs/accuracy.md."""

import numpy as np
from sklearn.model_selection import GroupKFold

import frechet_additive as fa


def test_flight_delays_are_predicted_on_unseen_dates():
    data = fa.datasets.load_flight_delays()
    X, Y = data.X[["temp", "humid", "visib", "day_of_year", "precip"]], np.asarray(data.y)
    groups, predictions = np.asarray(data.groups), np.empty_like(Y)
    for train, test in GroupKFold(5, shuffle=True, random_state=0).split(X, groups=groups):
        model = fa.AdditiveFrechetRegressor("wasserstein")
        predictions[test] = model.fit(X.iloc[train], Y[train], groups=groups[train]).predict(
            X.iloc[test]
        )
    assert np.diff(predictions).min() >= 0
    assert 1 - np.mean((predictions - Y) ** 2) / Y.var(axis=0).mean() > 0.365
