"""From files, folders and frames to runs, each by the reader for its format."""

import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from certlearn.data.reading import Source
from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.tasks.compare.logs import inspect_ai, lm_eval, promptfoo, swe_bench
from certlearn.tasks.compare.logs.inspect_items import named_by_arguments, paired_by_input
from certlearn.tasks.compare.logs.json_files import parse_json
from certlearn.tasks.compare.logs.reruns import settle_reruns
from certlearn.tasks.compare.logs.runs import Choices, Run, listed
from certlearn.tasks.compare.logs.tables import read_table

_LOGS = (".eval", ".json", ".jsonl")
_TABLES = (".csv", ".tsv", ".xlsx", ".gz", ".jsonl", ".ndjson")
_SHAPE_FAULTS = (KeyError, TypeError, AttributeError, IndexError, ValueError, zipfile.BadZipFile)


def read_runs(sources: Sequence[Source], choices: Choices) -> tuple[list[Run], list[str]]:
    """Every run that counts, and the notices of all of them."""
    reader = _Reader(choices)
    for place, source in enumerate(sources, 1):
        if isinstance(source, str | os.PathLike) and str(source) != "-":
            reader.add_path(Path(source))
        else:
            title = "The table" if len(sources) == 1 else f"table {place}"
            reader.runs += read_table(source, choices, title)
    runs = named_by_arguments(reader.runs, reader.notices)
    if choices.tasks:
        _check_tasks([*reader.runs, *runs], choices)
    runs = [run for run in runs if run.model and (run.arguments is None or choices.wants(run.task))]
    runs = paired_by_input(settle_reruns(runs, reader.notices), choices, reader.notices)
    notices = [*(notice for run in runs for notice in run.notices), *reader.notices]
    return runs, list(dict.fromkeys(notices))


class _Reader:
    """Collects runs, reading no file twice."""

    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self.runs: list[Run] = []
        self.notices: list[str] = []
        self._seen: set[Path] = set()

    def add_path(self, path: Path) -> None:
        if path.is_dir():
            self._add_folder(path)
        elif not self._add_log(path):
            if path.suffix.lower() == ".json" and path.is_file() and _opens_an_object(path):
                raise InputError(
                    f"{path} is not an Inspect log, SWE-bench results, or a summary of "
                    "lm-evaluation-harness with its samples (--log_samples) beside it. "
                    "Give the scores as a table, with a row for each item."
                )
            self._add_table(path)

    def _add_folder(self, folder: Path) -> None:
        """Its logs if it has any; else its tables; else it is one table of Parquet files."""
        files = list(_files_in(folder))
        logs = [path for path in files if path.suffix.lower() in _LOGS]
        others = [str(path.relative_to(folder)) for path in logs if not self._add_log(path)]
        if len(others) < len(logs):
            if others:
                self.notices.append(f"Not read, holding no per-item scores: {listed(others)}.")
        elif tables := [path for path in files if path.suffix.lower() in _TABLES]:
            for path in tables:
                self._add_table(path)
        elif any(path.suffix.lower() == ".parquet" for path in files):
            self._add_table(folder)
        else:
            raise InputError(
                f"{folder} holds no per-item scores: no table, Inspect log, SWE-bench results or "
                "samples of lm-evaluation-harness (which needs --log_samples)."
            )

    def _add_table(self, path: Path) -> None:
        if self._is_new(path):
            title = Path(path.name.removesuffix(".gz")).stem
            with _faults_named(path):
                export = promptfoo.read_export(path, self.choices)
            self.runs += read_table(path, self.choices, title) if export is None else export

    def _add_log(self, path: Path) -> bool:
        """Read a harness's file. False if it is none."""
        if path.suffix.lower() not in _LOGS or not path.is_file():
            return False
        if path.resolve() in self._seen:
            return True
        with _faults_named(path):
            runs = self._read_log(path)
        if runs is not None and self._is_new(path):
            self.runs += runs
        return runs is not None

    def _read_log(self, path: Path) -> list[Run] | None:
        if path.suffix.lower() == ".eval":
            return inspect_ai.read_log(inspect_ai.unpack(path), path, self.choices)
        if path.suffix.lower() == ".jsonl":
            return lm_eval.read_samples(path, self.choices) if lm_eval.is_samples(path) else None
        document = parse_json(path.read_bytes(), str(path))
        if inspect_ai.is_log(document):
            return inspect_ai.read_log(document, path, self.choices)
        if samples := lm_eval.samples_beside(document, path):
            for log in samples:
                self._add_log(log)
            return []
        if isinstance(document, dict):
            return swe_bench.read_results(document, path, self.choices)
        return None

    def _is_new(self, path: Path) -> bool:
        new = path.resolve() not in self._seen
        self._seen.add(path.resolve())
        return new


@contextmanager
def _faults_named(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except _SHAPE_FAULTS as error:
        raise InputError(
            f"{path} is damaged, or laid out in a way that compare does not know "
            f"({type(error).__name__}: {error}). Give its scores as a table."
        ) from None


def _opens_an_object(path: Path) -> bool:
    return isinstance(parse_json(path.read_bytes(), str(path)), dict)


def _files_in(folder: Path) -> Iterator[Path]:
    """Files at any depth, but not hidden ones, nor SWE-bench's transcripts and single reports."""
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        passed_over = any(p.startswith(".") or p in ("trajs", "report.json") for p in parts)
        if path.is_file() and not passed_over:
            yield path


def _check_tasks(runs: Sequence[Run], choices: Choices) -> None:
    catalogues = {id(run.items): run.items for run in runs}.values()
    known = {run.task for run in runs} | {item.task for items in catalogues for item in items}
    for task in choices.tasks:
        if task not in known:
            hint = suggestion(task, sorted(known - {""})) if known - {""} else "Leave --task out."
            raise InputError(f"There is no task {quoted(task)}. {hint}")
