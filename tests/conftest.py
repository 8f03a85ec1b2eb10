"""Fixtures that the whole suite shares."""

import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_info

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def blas_threads():
    """A function that lists the threads of each loaded BLAS."""
    return lambda: [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


@pytest.fixture(scope="session")
def data_folder():
    """The folder of real data sets, which the repository does not hold."""
    folder = Path(os.environ.get("FRECHET_ADDITIVE_DATA", ""))
    if not (folder / "flight_delays").is_dir():
        pytest.skip("set FRECHET_ADDITIVE_DATA to the folder of real data sets")
    return folder.resolve()
