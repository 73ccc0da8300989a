"""A save that fails, by a kill or for lack of space, leaves the earlier file whole."""

import errno
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import polars as pl
import pytest

import certlearn
from certlearn import InputError
from certlearn.data.writing import write_table
from certlearn.support.files import write_text

resource = pytest.importorskip("resource")

HALF_A_SAVE = """
import sys
from certlearn.support.files import atomic_output

with atomic_output(sys.argv[1]) as stream:
    stream.write(b"half of the new file")
    stream.flush()
    print("writing", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "earlier"
    path.write_text("the earlier file")
    return path


def test_a_kill_during_a_save(earlier):
    command = [sys.executable, "-c", HALF_A_SAVE, earlier]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as saver:
        assert saver.stdout.readline() == b"writing\n"
        saver.kill()
        assert saver.wait() == -signal.SIGKILL
    assert earlier.read_text() == "the earlier file"
    write_text(earlier, "the next save works")
    assert earlier.read_text() == "the next save works"


@contextmanager
def room_for(size):
    """Have the system refuse writes beyond `size` bytes, part-way, as a full disk does."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("name", ["model.json", "out.csv", "out.csv.gz", "out.parquet"])
def test_no_room_during_a_save(earlier, name):
    path = earlier.rename(earlier.with_name(name))
    result = certlearn.certify(errors=1, rows=100)
    frames = [pl.DataFrame({"x": np.random.default_rng(0).random(20_000)})] * 2
    with pytest.raises(InputError, match="Nothing was changed"), room_for(100):
        result.save(path) if name == "model.json" else write_table(frames, path)
    assert path.read_text() == "the earlier file" and list(path.parent.iterdir()) == [path]


def test_a_full_disk_that_shows_only_at_the_flush(earlier, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_text(earlier, "new")
    assert earlier.read_text() == "the earlier file" and list(earlier.parent.iterdir()) == [earlier]


def test_a_save_keeps_permissions_and_follows_links(earlier):
    earlier.chmod(0o600)
    (link := earlier.with_name("link")).symlink_to(earlier)
    write_text(link, "new")
    assert link.is_symlink() and earlier.read_text() == "new"
    assert earlier.stat().st_mode & 0o777 == 0o600
