"""Other libraries at the same jobs. Each is optional, but for scikit-learn and geomstats."""

import shutil
import subprocess
import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
from speed_inputs import space_of
from timing import timed

MODULES = {"pyRiemann": "pyriemann", "POT": "ot", "pyGAM": "pygam"}


def absent():
    """Map each peer that is not installed to the way to get it."""
    found = {peer: "make .venv/peers" for peer, name in MODULES.items() if not find_spec(name)}
    return found if shutil.which("Rscript") else found | {"mgcv": "install R with mgcv"}


def spline_baseline(X, Z):
    return make_pipeline(SplineTransformer(n_knots=10), RidgeCV(np.logspace(-6, 6, 13))).fit(X, Z)


def linear_baseline(X, Z):
    return LinearRegression().fit(X, Z).predict(X)


def mean_peers(name, shape):
    """Map each peer's name to a function of points, one row of weights and a tolerance."""
    found = {}
    if find_spec("pyriemann"):
        from pyriemann.geometry import mean

        closed = {
            "log_cholesky": mean.mean_logchol,
            "log_euclidean": mean.mean_logeuclid,
            "frobenius": mean.mean_euclid,
            "correlation/frobenius": mean.mean_euclid,
            "laplacian": mean.mean_euclid,
            "power": partial(mean.mean_poweuclid, p=0.5),
        }
        iterative = {"affine": mean.mean_riemann, "bures_wasserstein": mean.mean_wasserstein}
        if name in closed:
            found["pyRiemann"] = lambda Y, w, _: closed[name](Y, sample_weight=w)
        if name in iterative:
            found["pyRiemann"] = lambda Y, w, tol: iterative[name](
                Y, tol=tol, maxiter=200, sample_weight=w
            )
    if name in ("sphere", "affine", "bures_wasserstein"):
        manifold = space_of(name).make_manifold(shape)
        from geomstats.learning.frechet_mean import FrechetMean

        def geomstats(Y, w, tol):
            estimator = FrechetMean(manifold)
            if manifold.dim == 1:  # its mean on the circle takes no weights, and then differs
                return estimator.fit(Y).estimate_
            estimator.set(epsilon=tol**2 / manifold.dim, max_iter=200)
            return estimator.fit(Y, weights=w).estimate_

        found["geomstats"] = geomstats
    if name == "bures_wasserstein" and find_spec("ot"):
        from ot.gaussian import bures_barycenter_fixpoint

        found["POT"] = lambda Y, w, tol: bures_barycenter_fixpoint(Y, w, eps=tol)
    return found


def linear_peer(name, shape):
    """Return scikit-learn's global fit, a function from (X, Y) to a predictor, if it has one."""
    if name == "euclidean":
        return lambda X, Y: LinearRegression().fit(X, Y).predict
    if name != "log_euclidean" or not find_spec("pyriemann"):
        return None
    from pyriemann.geometry.base import expm, logm

    def fit(X, Y):
        model = LinearRegression().fit(X, logm(Y).reshape(len(Y), -1))
        return lambda queries: expm(model.predict(queries).reshape(-1, *shape))

    return fit


def pygam(X, Z):
    """Fit each column of Z with its own smoothing. Return CPU seconds and fitted values."""
    from pygam import LinearGAM

    seconds, models = timed(
        lambda: [LinearGAM(n_splines=10).gridsearch(X, z, progress=False) for z in Z.T]
    )
    return seconds, np.column_stack([model.predict(X) for model in models])


def mgcv(function, X, Z):
    """The same by mgcv's "gam" or "bam", as timed inside R."""
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "X"), X)
        np.savetxt(Path(folder, "Z"), Z)
        command = ["Rscript", Path(__file__).with_name("speed_mgcv.R").resolve(), function]
        seconds = subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
        return float(seconds), np.loadtxt(Path(folder, "fitted"), ndmin=2)


def additive_peers():
    peers = {"mgcv gam": partial(mgcv, "gam"), "mgcv bam": partial(mgcv, "bam"), "pyGAM": pygam}
    return {name: peer for name, peer in peers.items() if name.split()[0] not in absent()}
