"""Every option that a message names exists in the command that prints it, or in one it names."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

import certlearn
from certlearn.cli import COMMANDS, build_app, main

SOURCE = Path(certlearn.__file__).parent
FLAG = r"(?<![\w-])--[a-z][a-z-]+(?![\w-])"
NUMBERS = [str(number) for number in range(150)]
FAULTS = {
    "slip": {"x": [*NUMBERS[1:], "12..5"]},
    "quantity": {"y": NUMBERS},
    "ambiguous": {"x": ["1,234"] * 150},
    "ids": {"x": NUMBERS},
    "sorted": {"y": ["0"] * 75 + ["1"] * 75},
    "code": {"x": (["-999"] * 5 + NUMBERS[:25]) * 5},
}
RUNS = {
    "fit": "fit t.csv --target y --family stump --method holdout",
    "certify": "certify t.csv --target y --rules rules.txt",
    "predict": "predict m.json t.csv --out out.csv",
    "verify": "verify m.json t.csv",
    "compare": "compare t.csv",
    "complexity": "complexity t.csv --target y --family stump",
}


@cache
def flags_of(command):
    arguments = build_app(command)[command].assemble_argument_collection()
    return {name for argument in arguments for name in argument.names} | {"--help"}


def strays(message, command):
    named = [command, *(other for other in COMMANDS if re.search(rf"\b{other}\b", message))]
    return set(re.findall(FLAG, message)).difference(*map(flags_of, named))


def test_the_check_can_fail():
    assert strays("Add --task regression.", "predict") == {"--task"}
    assert not strays("In certlearn fit, add --task regression.", "predict")


def messages(path):
    """The text of each statement that holds any."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Raise | ast.Return | ast.Assign | ast.AugAssign | ast.Expr):
            parts = (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))
            if not isinstance(getattr(node, "value", None), ast.Constant):
                yield " ".join(part for part in parts if isinstance(part, str))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_commands_own_messages(command):
    paths = [SOURCE / "cli" / f"{command}.py", *(SOURCE / "tasks" / command).rglob("*.py")]
    assert not {flag for path in paths for m in messages(path) for flag in strays(m, command)}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_readers_messages(tmp_path, monkeypatch, capsys, fault):
    monkeypatch.chdir(tmp_path)
    sound = {"x": NUMBERS[:2] * 75, "y": NUMBERS[:2] * 75}
    certlearn.fit(sound, "y", family="stump", method="holdout").save("m.json")
    Path("rules.txt").write_text("if x <= 0: 0\nelse: 1\n")
    rows = zip(*(sound | FAULTS[fault]).values(), strict=True)
    Path("t.csv").write_text("x;y\n" + "".join(f"{x};{y}\n" for x, y in rows))
    for command, words in RUNS.items():
        main(words.split())
        lines = "".join(capsys.readouterr()).splitlines()
        assert lines and not [(command, line) for line in lines if strays(line, command)]
