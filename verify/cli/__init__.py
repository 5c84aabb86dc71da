"""The command line: parse, call the library, render.

Each command imports what it needs when it runs, so that help and usage errors come at once.
"""

import codecs
import gc
import io
import signal
import sys
import traceback
from typing import Annotated

import typer

from verify.cli import claims, constants, detect, finite, plot, progress, review, simulate, table
from verify.cli.common import BAD_INPUT, UNDECIDED
from verify.cli.options import Command
from verify.errors import InputError, Undecided

app = typer.Typer(
    help="Check formulas for random-field spin models and spiked matrices. "
    "Every digit shown is right and every verdict is earned, or the tool says that it cannot tell.",
    epilog="Exit status: 0 done, 1 your claim is refuted or a step is suspect, 2 bad input, 3 undecided.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    claims.audit,
    claims.check,
    review.review,
    constants.field,
    constants.noise,
    constants.derive,
    finite.laplace,
    detect.rates,
):
    app.command(cls=Command)(command)
app.add_typer(table.app, name="table")
app.add_typer(plot.app, name="plot")
app.add_typer(finite.app, name="finite")
app.add_typer(simulate.app, name="simulate")
app.add_typer(detect.app, name="detect")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"spinverify {version('spinverify')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None: ...


_STOPS = (signal.SIGINT, signal.SIGTERM)


def _stop(*_: object) -> None:
    """Stop on a signal, and ignore later ones, which would leave the workers running."""
    for number in _STOPS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _spelled(error: UnicodeError) -> tuple[str, int]:
    """A codec error handler that writes in ASCII what the terminal cannot encode."""
    from verify.formulas.escaping import in_ascii

    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(in_ascii, error.object[error.start : error.end])), error.end


def main() -> None:
    codecs.register_error("spell", _spelled)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell")
    # SymPy makes many objects that last, and the collector would keep going over them.
    gc.set_threshold(50_000)
    for number in _STOPS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    try:
        with progress.shown():
            app(prog_name="spinverify")
    except InputError as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(BAD_INPUT)
    except Undecided as error:
        typer.echo(f"cannot tell: {error}", err=True)
        sys.exit(UNDECIDED)
    except Exception:
        # Python's own status for this is 1, which here would say that a claim is refuted.
        typer.echo(f"{traceback.format_exc()}cannot tell: this is a fault in spinverify", err=True)
        sys.exit(UNDECIDED)
