"""Time saving and loading beside what the format alone costs: python benchmarks/saving.py.

The format's floor moves the same bytes with bare calls of zipfile, json, NumPy and the system. It
builds no model and checks nothing but the archive's checksums.
"""

import json
import os
import pickle
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from speed_inputs import draw, point_sizes
from timing import print_table, race

import frechet_additive as fa


def bare_load(path):
    with zipfile.ZipFile(path) as archive:
        document, *names = archive.namelist()
        arrays = {name: np.lib.format.read_array(archive.open(name)) for name in names}
        return json.loads(archive.read(document)), arrays


def bare_save(document, arrays, path):
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("model.json", json.dumps(document), zipfile.ZIP_DEFLATED)
            for name, array in arrays.items():
                with archive.open(name, "w") as member:
                    np.save(member, array)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def compared(model, path):
    """Yield the times of saving, then of loading: ours, the format's and pickle's."""
    fa.save(model, path)
    content, bare, pickled = bare_load(path), path.with_name("bare"), path.with_name("pickle")
    yield race(
        lambda: fa.save(model, path),
        lambda: bare_save(*content, bare),
        lambda: pickled.write_bytes(pickle.dumps(model)),
    )
    yield race(
        lambda: fa.load(path), lambda: bare_load(path), lambda: pickle.loads(pickled.read_bytes())
    )


def rows(path):
    kinds = {
        "additive": fa.AdditiveFrechetRegressor,
        "global": fa.GlobalFrechetRegressor,
        "local": fa.LocalFrechetRegressor,
    }
    for space in "wasserstein", "log_cholesky", "sphere":
        work = draw(space, 300, 3, point_sizes(space)[1], np.random.default_rng(1))
        for kind, estimator in kinds.items():
            times = compared(estimator(space).fit(work.X, work.Y), path)
            for job, (ours, bare, pickled) in zip(("save", "load"), times, strict=True):
                yield space, kind, job, 1e3 * ours, 1e3 * bare, ours / bare, bare / pickled


if __name__ == "__main__":
    header = ["Space", "Model", "Job", "ms", "Format ms", "Ours ÷ format", "Format ÷ pickle"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, rows(Path(folder, "model")))
