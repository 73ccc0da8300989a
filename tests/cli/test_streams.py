"""Standard output that is cut off, closed or full, and Ctrl-C."""

import io
import os
import sys
from pathlib import Path

import pytest

from certlearn import cli

FAILED_GATE = ["certify", "--errors", "5", "--rows", "10", "--max-error", "1%"]


@pytest.mark.parametrize(("words", "status"), [(FAILED_GATE, 1), (FAILED_GATE[:5], 0)])
@pytest.mark.parametrize("buffering", [1, -1])
def test_a_verdict_outlives_its_reader(monkeypatch, words, status, buffering):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w", buffering) as stream:
        monkeypatch.setattr(sys, "stdout", stream)
        assert cli.main(words) == status


def test_closed_output(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", errors := io.StringIO())
    assert cli.main(FAILED_GATE) == 2 and "Standard output is closed" in errors.getvalue()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_full_output(monkeypatch):
    monkeypatch.setattr(sys, "stderr", errors := io.StringIO())
    with Path("/dev/full").open("w") as stream:
        monkeypatch.setattr(sys, "stdout", stream)
        assert cli.main([*FAILED_GATE, "--json"]) == 2
    assert errors.getvalue().startswith("certlearn: Cannot write to standard output")


def test_an_interrupt_inside_an_import(monkeypatch, capsys):
    def interrupted(_name):
        raise ImportError("initialization failed") from KeyboardInterrupt()

    monkeypatch.setattr(cli, "import_module", interrupted)
    assert cli.main(FAILED_GATE) == 130 and "interrupted" in capsys.readouterr().err
