"""The `certlearn` command: one module a subcommand, which parses, calls the API and prints."""

import io
import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from cyclopts import App, CycloptsError, Parameter

from certlearn import __version__
from certlearn.support.errors import InputError, inert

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


def build_app(first_word: str = "") -> App:
    """The app. Start-up is quicker if `first_word` shows that it needs one command, or none."""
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
    app.register_install_completion_command(add_to_startup=False)
    return app


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. Exit status: 0 done, 1 a claim failed, 2 bad input, 130 interrupted."""
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = build_app(*words[:1])(words, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (InputError, CycloptsError) as error:
        return _refuse(str(error), as_json="--json" in words)
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        print("certlearn: interrupted.", file=sys.stderr)
        return 130
    return status or 0


def _refuse(message: str, as_json: bool) -> int:
    shown = inert(message, keep="\n")
    print(f"certlearn: {shown}", file=sys.stderr)
    if as_json:
        print(json.dumps({"error": message}))
    return 2
