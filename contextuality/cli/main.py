"""The `contextuality` command."""

import importlib
import importlib.util
import sys

import typer

from contextuality.errors import InputError

app = typer.Typer(
    help="Machine-checks the theory of quantum memory advantage in sequence learning.",
    epilog="Exit codes: 0 yes, 1 no, 2 bad input. Each command's --help has an example.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name in ("verify", "witness", "simulate", "probe", "finite", "networks"):
    if importlib.util.find_spec(f"contextuality.cli.{name}"):
        app.add_typer(importlib.import_module(f"contextuality.cli.{name}").app)


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
