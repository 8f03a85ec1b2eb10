"""Every job in every space, beside its fastest peer and its floor."""

import pickle
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from speed_floors import floors, global_weights, local_weights
from speed_inputs import draw, point_sizes, real_data
from speed_peers import additive_peers, linear_peer, mean_peers
from timing import TooSlowError, limited, peak_bytes, print_table, race, timed, verdict

import frechet_additive as fa

PEER_TARGET, FLOOR_TARGET = 2, 3
PEER_TOLERANCE = 1e-7
AGREEMENT = 1e-5  # of the responses' spread
PEER_QUERIES = 3  # a peer that takes one query at a time is timed on so many, and scaled
SLOW = 10  # seconds: a longer job is timed once. A shorter one may have spent them compiling.
HEADER = ["Job", "ms", "Peak MB", "Peer", "Peer ÷ ours", "Floor ms", "Ours ÷ floor", "Result"]


class Peer(NamedTuple):
    name: str
    job: object
    answer: object = np.asarray  # from the job's result to points
    scale: float = 1.0


def estimators(work):
    return {
        "additive": fa.AdditiveFrechetRegressor(work.space),
        "Algorithm 1": fa.AdditiveFrechetRegressor(work.space, None, "local_linear", refine=False),
        "global": fa.GlobalFrechetRegressor(work.space),
        "local": fa.LocalFrechetRegressor(work.space, bandwidth=work.bandwidth),
        "local with choice": fa.LocalFrechetRegressor(work.space),
    }


def jobs(work):
    """Map names to jobs, in an order in which each fit comes before its prediction."""
    found = {"mean": partial(fa.frechet_mean, work.Y, work.space)}
    for name, model in estimators(work).items():
        fit = partial(model.fit, work.X, work.Y, groups=work.groups)
        if name == "local with choice":
            found["local fit with choice"] = fit
        else:
            found |= {f"{name} fit": fit, f"{name} predict": partial(model.predict, work.queries)}
    return found


def warm_up(name):
    """Load or compile a space's loops, which the section "first" times."""
    work = draw(name, 40, 1, max(point_sizes(name)[0], 3), np.random.default_rng(0))
    for job in jobs(work).values():
        job()
    for size in (3, 12, 70) if name.startswith("laplacian") else ():  # each way to project
        networks = draw(name, 4, 1, size, np.random.default_rng(0)).Y
        fa.frechet_mean(networks, work.space, [-0.3, 1, 1, 1])


def peers(work):
    """Map jobs to their peers. The section "means" shows that pyRiemann beats the others."""
    X, Y, queries, found = work.X, work.Y, work.queries, {}
    for name, mean in list(mean_peers(work.name, Y.shape[1:]).items())[:1]:

        def means(rows, mean=mean):
            return [mean(Y, weights, PEER_TOLERANCE) for weights in rows]

        found["mean"] = Peer(name, partial(means, np.full((1, len(Y)), 1 / len(Y))))
        some = queries[:PEER_QUERIES]
        for job, rows in (
            ("global predict", global_weights(X, some)),
            ("local predict", local_weights(X, some, work.bandwidth)),
        ):
            found[job] = Peer(name, partial(means, rows), scale=len(queries) / len(some))
    if fit := linear_peer(work.name, Y.shape[1:]):
        found["global fit"] = Peer("scikit-learn", partial(fit, X, Y), lambda model: model(queries))
        found["global predict"] = Peer("scikit-learn", partial(fit(X, Y), queries))
    return found


def try_peer(peer, ours, work, patience):
    """Return a peer's seconds if it gives our points, and otherwise why it is no peer."""
    try:
        with limited(patience):
            seconds, result = timed(peer.job)
    except TooSlowError as error:
        return str(error)
    except ValueError, ArithmeticError:
        return "fails"
    theirs = peer.answer(result).reshape(-1, *work.Y.shape[1:])
    ours = ours.predict(work.queries) if hasattr(ours, "predict") else ours
    gap = np.abs(theirs - ours.reshape(-1, *work.Y.shape[1:])[: len(theirs)]).max()
    return seconds if gap <= AGREEMENT * work.Y.std(axis=0).max() else "differs"


def measure(name, job, peer, floor, work, patience):
    try:
        with limited(patience):
            seconds, result = timed(job)
    except TooSlowError as error:
        bound = patience / floor
        undecided = "not timed" if peer or bound < FLOOR_TARGET else verdict(False)
        return name, str(error), "", "", "", 1e3 * floor, f"over {bound:.2g}", undecided
    except ValueError as error:
        return name, f"raises {type(error).__name__}", "", "", "", "", "", "not timed"
    theirs = try_peer(peer, result, work, patience) if peer else ""
    rivals = [] if isinstance(theirs, str) else [peer.job]
    if seconds < SLOW:
        seconds, *again = race(job, *rivals, budget=0.03, rounds=1 if seconds > 0.03 else 2)
        theirs = min([theirs, *again])
    if rivals:
        gain = theirs * peer.scale / seconds
        against, met = (peer.name, gain), gain >= PEER_TARGET
    else:
        against = f"{peer.name} {theirs}" if peer else "", ""
        met = seconds <= FLOOR_TARGET * floor
    memory = peak_bytes(job) / 1e6
    return name, 1e3 * seconds, memory, *against, 1e3 * floor, seconds / floor, verdict(met)


def rows(work, patience):
    floor, rivals, unfitted = floors(work), peers(work), None
    for name, job in jobs(work).items():
        if name == unfitted:
            yield name, "no fit", "", "", "", "", "", "not timed"
            continue
        row = measure(name, job, rivals.get(name), floor(name), work, patience)
        unfitted = name.replace(" fit", " predict") if isinstance(row[1], str) else None
        yield row


def grid(options):
    """Every space and job, at five sizes"""
    for name in options.spaces:
        warm_up(name)
        small, usual, large = point_sizes(name)
        sizes = {
            "small": (50, 2, small),
            "usual": (300, 3, usual),
            "10 × n": (3000, 3, usual),
            "10 × p": (300, 30, usual),
            "10 × point": (300, 3, large),
        }
        print(f"### {name}\n\nA point's side is {small}, {usual} or {large}.\n")
        print_table(
            ["Input", *HEADER],
            (
                (label, *row)
                for label, size in sizes.items()
                for row in rows(draw(name, *size, options.rng), options.patience)
            ),
        )


def real(options):
    """Real data"""
    for title, work in real_data():
        if work.name in options.spaces:
            warm_up(work.name)
            print(f"### {title}\n\n{work.name}, {work}.\n")
            print_table(HEADER, rows(work, options.patience))


def additive(options):
    """Additive fits against mgcv and pyGAM, which fit one coordinate of a chart at a time"""

    def compared():
        for name, *size in (
            ("euclidean", 50, 2, 1),
            ("euclidean", 300, 3, 10),
            ("euclidean", 3000, 3, 3),
            ("log_cholesky", 300, 3, 4),
        ):
            work = draw(name, *size, options.rng)
            model, chart = fa.AdditiveFrechetRegressor(name), work.space.to_chart
            (ours,) = race(partial(model.fit, work.X, work.Y), budget=0.1)
            truth = work.truth - work.truth.mean(axis=0) + chart(work.Y).mean(axis=0)
            error = np.mean((chart(model.predict(work.X)) - truth) ** 2)
            for peer, fit in additive_peers().items():
                theirs, fitted = fit(work.X, chart(work.Y))
                accuracy, gain = np.mean((fitted - truth) ** 2) / error, theirs / ours
                yield name, work, 1e3 * ours, peer, gain, accuracy, verdict(gain >= PEER_TARGET)

    header = ["Space", "Input", "ms", "Peer", "Peer ÷ ours", "Its error ÷ ours", "Result"]
    print_table(header, compared())


def storage(options):
    """Saving and loading, with pickle of the same model as the floor"""

    def compared(path, pickled):
        for name in options.spaces:
            work = draw(name, 300, 3, point_sizes(name)[1], options.rng)
            for kind in "additive", "global", "local":
                model = estimators(work)[kind].fit(work.X, work.Y)
                save, dump, load, undump = race(
                    partial(fa.save, model, path),
                    lambda model=model: pickled.write_bytes(pickle.dumps(model)),
                    partial(fa.load, path),
                    lambda: pickle.loads(pickled.read_bytes()),
                    budget=0.03,
                )
                memory = peak_bytes(partial(fa.load, path)) / 1e6
                met = verdict(max(save / dump, load / undump) <= FLOOR_TARGET)
                times = 1e3 * save, save / dump, 1e3 * load, load / undump
                yield name, kind, path.stat().st_size / 1e3, *times, memory, met

    header = ["Space", "Model", "kB", "Save ms", "÷ floor", "Load ms", "÷ floor", "Peak MB"]
    with tempfile.TemporaryDirectory() as folder:
        print_table([*header, "Result"], compared(Path(folder, "model"), Path(folder, "pickle")))
