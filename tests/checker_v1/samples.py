"""The frozen samples of format 1, each with its rows."""

from functools import cache
from pathlib import Path

from certlearn.certificate.format.files import read_saved
from certlearn.data.options import AS_FOUND
from certlearn.tasks.verify import run
from tests.certificates import ONE, columns

FOLDER = Path(__file__).parents[1] / "saved" / "v1"
NAMES = sorted(p.stem.replace("-", " ") for p in FOLDER.glob("*.json") if p.stem != "counts")


@cache
def certificate(name):
    return read_saved(FOLDER / f"{name.replace(' ', '-')}.json")


@cache
def rows_of(name):
    return run.rows_of(certificate(name), columns(), AS_FOUND, ONE)
