"""Every option that a message names exists in each command that can print the message."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

import certlearn
from certlearn.cli import COMMANDS, build_app

SOURCE = Path(certlearn.__file__).parent
FLAG = re.compile(r"(?<![\w-])--[a-z]+(?:-[a-z]+)*(?![\w-])")
SENDS_TO = r"(?i)(certlearn|that|run) {0}\b|\b{0} --"
NEW_TABLES = ("fit", "certify", "audit", "complexity")
# The commands that a part of the package speaks for, beside their own folders.
SHARED = {
    "data/infer": NEW_TABLES,
    "data/reading.py": NEW_TABLES,
    "data/read": (*NEW_TABLES, "predict", "verify", "compare"),
    "data/options.py": (*NEW_TABLES, "predict", "verify", "compare"),
    "data/risks.py": ("fit", "certify"),
    "certificate": ("fit", "certify"),
    "certificate/shrink.py": ("shrink",),
    "certificate/scope.py": ("certify",),  # It names only options that were given, and fit's.
    "tasks/options.py": ("fit", "certify"),
    "tasks/certified/advice.py": ("fit",),
    "models/text": ("certify",),
    "models/predictor.py": ("predict",),
    "families": ("fit",),
}
SPEAKS_FOR = SHARED | {
    place: (name,) for name in COMMANDS for place in (f"tasks/{name}", f"cli/{name}.py")
}


@cache
def flags_of(command):
    arguments = build_app(command)[command].assemble_argument_collection()
    return {"--help", *(name for argument in arguments for name in argument.names)}


def messages(source):
    """Each string of a module, with the parts of an f-string joined, apart from docstrings."""
    tree = ast.parse(source)
    parts = [node.values for node in ast.walk(tree) if isinstance(node, ast.JoinedStr)]
    skipped = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    skipped |= {id(part) for joined in parts for part in joined}
    parts += [[node] for node in ast.walk(tree) if id(node) not in skipped]
    for joined in parts:
        texts = (p.value for p in joined if isinstance(p, ast.Constant))
        yield " ".join(text for text in texts if isinstance(text, str))


def unknown_flags(source, command):
    """A message may send the user to another command, by name, and then use its options."""
    for message in filter(FLAG.search, messages(source)):
        named = [name for name in COMMANDS if re.search(SENDS_TO.format(name), message)]
        named += ["certify"] * ("not as --prediction" in message)  # Only it reads such a column.
        yield from set(FLAG.findall(message)).difference(*map(flags_of, [command, *named]))


def test_messages_name_only_options_that_exist():
    faults = set()
    for path in SOURCE.rglob("*.py"):
        place = path.relative_to(SOURCE)
        nearest = next((p for p in (place, *place.parents) if p.as_posix() in SPEAKS_FOR), None)
        if nearest is not None and FLAG.search(source := path.read_text("utf-8")):
            for command in SPEAKS_FOR[nearest.as_posix()]:
                faults |= {(command, flag, str(place)) for flag in unknown_flags(source, command)}
    assert not faults


@pytest.mark.parametrize(("command", "unknown"), [("certify", ["--task"]), ("fit", [])])
def test_an_option_of_another_command_is_caught(command, unknown):
    source = 'raise InputError(f"Is {name} a number? Add --task regression --range LOW HIGH.")'
    assert list(unknown_flags(source, command)) == unknown
