"""The `contextuality` command."""

import sys
import warnings

import typer

from contextuality.cli import check, finite, networks, probe, simulate, verify, witness
from contextuality.cli.common import warn
from contextuality.errors import InputError, InputWarning

app = typer.Typer(
    help="Machine-checks the theory of quantum memory advantage in sequence learning.",
    epilog="Exit codes: 0 yes, 1 no, 2 bad input. Each command's --help has an example.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (verify, witness, simulate, probe, check, finite, networks):
    app.add_typer(commands.app)


def main() -> None:
    """Typer itself ends quietly on Ctrl-C and on a closed pipe."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = warn  # type: ignore[assignment]
        try:
            app()
        except InputError as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(2)
