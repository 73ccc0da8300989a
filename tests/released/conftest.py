import shutil

import pytest

from tests.released.cases import DATA
from tests.released.tables import write_tables


@pytest.fixture(scope="session")
def released_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    write_tables(folder)
    shutil.copytree(DATA / "saved", folder / "saved")
    return folder


@pytest.fixture(autouse=True)
def _in_released_folder(released_folder, monkeypatch):
    monkeypatch.chdir(released_folder)
