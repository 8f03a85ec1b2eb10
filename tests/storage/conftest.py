"""Small fits, and a way to edit a saved file."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def X(rng):
    columns = {"dose": rng.uniform(size=40), "hour": rng.uniform(0, 24, 40)}
    return pd.DataFrame(columns | {"ward": rng.choice(["north", "south", "east"], 40)})


@pytest.fixture
def quantiles(X, rng):
    spread = 1 + X[["dose"]].to_numpy() + rng.uniform(size=(40, 1))
    return np.sin(X[["hour"]].to_numpy() / 4) + spread * np.linspace(-1, 1, 6)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "fit.model"


@pytest.fixture
def edit():
    def rewrite(path, change=lambda document: None, arrays=None):
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        document = json.loads(members["model.json"])
        change(document)
        members["model.json"] = json.dumps(document)
        for name, array in (arrays or {}).items():
            np.save(stream := io.BytesIO(), array)
            members[name] = stream.getvalue()
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return rewrite
