"""The `certlearn` command: one module a subcommand, which parses, calls the API and prints."""

import io
import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from certlearn import __version__
from certlearn.cli.outlet import Outlet
from certlearn.cli.startup import lasting_objects
from certlearn.support.errors import InputError, inert

if TYPE_CHECKING:
    from cyclopts import App

COMMANDS = (
    "fit",
    "predict",
    "verify",
    "shrink",
    "certify",
    "compare",
    "plan",
    "complexity",
    "audit",
    "export",
    "report",
)


def build_app(first_word: str = "") -> "App":
    """The app. Start-up is quicker if `first_word` shows that it needs one command, or none."""
    from cyclopts import App, Parameter  # Here, so that Ctrl-C during the import is caught.

    app = App(
        name="certlearn",
        help="Learn small models that a person can read, and prove how often they can be wrong.",
        version=__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    needed = {"--version": (), **{name: (name,) for name in COMMANDS}}.get(first_word, COMMANDS)
    for place, name in enumerate(needed):
        app.command(getattr(import_module(f"certlearn.cli.{name}"), name), sort_key=place)
    if first_word not in COMMANDS:
        app.register_install_completion_command(add_to_startup=False)
    return app


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. Exit status: 0 done, 1 a claim failed, 2 bad input, 130 interrupted."""
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    closed = sys.stdout is None
    with redirect_stdout(Outlet(sys.stdout)), redirect_stderr(Outlet(sys.stderr, optional=True)):
        try:
            if closed:
                raise InputError("Standard output is closed. To discard it, add > /dev/null.")
            return _run(words)
        except InputError as error:
            return _refuse(str(error), as_json="--json" in words)
        except BrokenPipeError:  # The reader of a table, such as `head`, has all that it wants.
            sys.stdout.flush()
            return 0
        except OSError as error:
            return _refuse(f"Cannot go on: {error.strerror or error}.", as_json="--json" in words)
        except BaseException as error:
            if not _is_interrupt(error):
                raise
            print("certlearn: interrupted.", file=sys.stderr)
            return 130


def _run(words: list[str]) -> int:
    with lasting_objects():
        from cyclopts import CycloptsError

        app = build_app(*words[:1])
    try:
        status = app(words, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        raise InputError(str(error)) from None
    sys.stdout.flush()
    return status or 0


def _is_interrupt(error: BaseException | None) -> bool:
    """Ctrl-C during the import of a compiled module arrives inside an error of that module."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


def _refuse(message: str, as_json: bool) -> int:
    shown = inert(message, keep="\n")
    print(f"certlearn: {shown}", file=sys.stderr)
    with suppress(InputError):  # Standard output may be the very thing that failed.
        print(json.dumps({"error": message}) + "\n" if as_json else "", end="", flush=True)
    return 2
