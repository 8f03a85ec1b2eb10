"""The program: its commands, and the way that each kind of failure ends."""

import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import click

from ._demo import demo
from ._fit import fit
from ._messages import show, show_warning
from ._predict import predict
from ._spaces import spaces

PROGRAM = "frechet-additive"
FAILED, INTERRUPTED = 1, 130


@click.group(commands=[fit, predict, spaces, demo])
@click.version_option(package_name=PROGRAM)
def program() -> None:
    """Regression for responses that are distributions, matrices, networks or directions.

    Fit a model to your files, then predict with it:

    \b
      frechet-additive fit --predictors days.csv --responses delays.csv \\
          --id day --as samples --terms temp,weekday --out delays.model
      frechet-additive predict delays.model new_days.csv > predictions.csv

    Start with "frechet-additive demo", or "frechet-additive fit --help".
    """


def run(arguments: Sequence[str]) -> int:
    """Run a command, and return its exit status. An error is one line on standard error."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = show_warning
            program.main(
                arguments or ["--help"],
                PROGRAM,
                standalone_mode=False,
                help_option_names=["-h", "--help"],
            )
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else PROGRAM
        show("Error", f'{error.format_message()} See "{command} --help".', reword=False)
        return error.exit_code
    except click.Abort:
        show("Error", "Interrupted.")
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("FRECHET_ADDITIVE_TRACEBACK"):
            raise
        show("Error", _explain(error))
        return FAILED
    return 0


def main() -> NoReturn:
    """Run the command of this process, and exit."""
    # Loading the libraries makes many objects and no garbage. Do not search them over and over.
    gc.set_threshold(200_000, 20, 100)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are removed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    status = run(sys.argv[1:])
    if status:  # what a full disk refused would fail again at exit, with a second message
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()
    sys.exit(status)


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory. Use fewer rows, levels or variables."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'Standard output'}: {error.strerror}."
    if isinstance(error, ImportError | OSError | RuntimeError | TypeError | ValueError):
        return str(error)
    return f"Unexpected {error!r}. Set FRECHET_ADDITIVE_TRACEBACK=1 to see where, and report it."
