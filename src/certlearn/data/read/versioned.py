"""Folders of Delta Lake, Iceberg and Hudi, which keep the files of earlier versions too."""

import json
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from certlearn.support.errors import InputError

_SIGNS = {"Delta Lake": "_delta_log", "Iceberg": "metadata/*.metadata.json*", "Hudi": ".hoodie"}


def check_unversioned(folder: Path, files: Sequence[Path], cell_rules: int) -> None:
    """Refuse these `files` of `folder` if they belong to a table with versions, in whole or part.

    Their rows would be read once for each version, and copies make a ceiling too low.
    """
    paths = {folder.resolve() / file for file in files}
    for root in sorted({parent for path in paths for parent in path.parents}):
        for name, sign in _SIGNS.items():
            if not any(root.glob(sign)):
                continue
            own = {path for path in paths if path.is_relative_to(root)}
            if name == "Delta Lake" and own <= _only_added(root):
                continue
            before = (
                " Release 0.1.1 read the rows of every version, so a certificate that it issued "
                "on this folder may not hold."
            )
            raise InputError(
                f"{root} is a table of {name}, whose folder also keeps rows that were replaced or "
                "deleted. Export its current version to Parquet, or in Python pass it as a frame."
                + (before if cell_rules == 1 else "")
            )


def _only_added(root: Path) -> set[Path]:
    """The files of a Delta table whose log, from its start, has only added some; or else none."""
    commits = sorted((root / "_delta_log").glob("*.json"))
    try:
        if [int(commit.stem) for commit in commits] != list(range(len(commits))):
            return set()
        lines = [line for commit in commits for line in commit.read_bytes().splitlines()]
        actions = [json.loads(line) for line in lines if line.strip()]
        settings = [a["metaData"].get("configuration") or {} for a in actions if "metaData" in a]
        renamed = any(each.get("delta.columnMapping.mode", "none") != "none" for each in settings)
        if renamed or any("remove" in action for action in actions):
            return set()
        return {root / unquote(action["add"]["path"]) for action in actions if "add" in action}
    except (ValueError, TypeError, KeyError, AttributeError):
        return set()
