"""`verify`: the stand-alone checker's judgement, fed from any table that certlearn can read."""

from certlearn import __version__, checker
from certlearn.certificate.assumptions import FIXED_METHODS
from certlearn.certificate.contents import Saved
from certlearn.certificate.format.files import as_json
from certlearn.certificate.format.releases import can_replay, floor_may_be_too_high
from certlearn.data.columns import Rows, Schema, text_key
from certlearn.data.profiles import recorded
from certlearn.models.forms import BlackBox
from certlearn.models.text.parser import parse_rules
from certlearn.models.text.printing import model_text
from certlearn.support.errors import InputError, inert, quoted
from certlearn.support.parallel import Workers
from certlearn.tasks.verify.evidence import fast_evidence, plain_evidence
from certlearn.tasks.verify.result import Verification

CHECKER_CELLS = 200_000
"""Above this many cells, rows are hashed and counted by the package's vectorised code."""


def verify_rows(
    saved: Saved,
    rows: Rows | None,
    columns: list[str],
    workers: Workers,
    replay: bool = False,
) -> Verification:
    """Check a saved certificate against its rows, read under its schema, and its file's columns."""
    fast = rows is not None and rows.count * (len(rows.schema.columns) + 1) > CHECKER_CELLS
    try:
        judge, found = checker.Checker(content := as_json(saved)), None
        if rows is not None:
            found = fast_evidence(saved, rows, workers) if fast else plain_evidence(judge, rows)
            found.columns = columns
        judge.judge(found)
        if rows is not None and saved.schema is not None:  # The package's reader adds new labels.
            checker.same("its labels", saved.schema.labels, rows.schema.labels)
            if saved.certificate.method not in FIXED_METHODS:
                _confirm_categories(saved.schema, rows)
        checked, left = judge.account()
        trusted, provisos = judge.trusted(), checker.provisos(content)
        confirmed = _confirm_text(saved)
        if replay and rows is not None:
            from certlearn.tasks.verify.replay import replayed  # The searches are slow to import.

            confirmed += replayed(saved, rows, left, workers)
    except checker.Rejected as reason:
        return Verification(saved, False, reason=str(reason), fast=fast)
    except InputError:
        raise
    except checker.MALFORMED as error:
        return Verification(saved, False, reason=f"its parts do not fit together ({error!r})")
    left = [item for item in left if item not in confirmed]
    hints = _hints(saved, left, replay and rows is not None)
    if rows is not None:  # From the table itself, since the file's notices are its own word.
        hints += [inert(notice) for notice in rows.notices if notice.startswith("Left out")]
    return Verification(
        saved,
        True,
        checked=(*checked, *confirmed),
        not_checked=(*left, *map(inert, trusted + provisos)),
        fast=fast,
        hints=(*hints,),
        unconfirmed=(*left,),
        provisos=(*map(inert, provisos),),
    )


def _hints(saved: Saved, left: list[str], replayed: bool) -> list[str]:
    """How to check what is `left`."""
    if not left or saved.schema is None:
        return []
    if saved.search is None and checker.RESERVED_NOT_CHECKED not in left:
        return ["The file has no record of its search, so nothing can replay it."]
    doubted = checker.FLOOR_NOT_CHECKED in left and floor_may_be_too_high(saved)
    hints = []
    if saved.release == __version__ or (can_replay(saved) and not replayed):
        hints.append("Add --replay to redo the searches too.")
    elif len(left) > 1 or not doubted:  # The release that overstated a floor would confirm it.
        hints.append(
            f"Only certlearn {quoted(saved.release)}, which saved it, can replay its searches."
        )
    if doubted:
        hints.append(
            "If a column of numbers has missing values, certlearn 0.1.0 may have put the floor "
            "too high. Unless --replay confirms it, fit again. No ceiling is affected."
        )
    return hints


def _confirm_categories(schema: Schema, rows: Rows) -> None:
    """`predict` may read an unlisted cell as a listed one, so a short list changes the model."""
    listed = {f.name: f.seen.categories for f in schema.columns if f.seen and f.seen.categories}
    for field in recorded(rows, listed).columns if listed else ():
        if field.name in listed and field.seen is not None:
            saved, found = (
                {text_key(text, field.exact_case) for text in texts or ()}
                for texts in (listed[field.name], field.seen.categories)
            )
            checker.require(saved == found, f"it lists other categories in {quoted(field.name)}")


def _confirm_text(saved: Saved) -> list[str]:
    """What a reader sees must be the model that was counted, in any release's words."""
    if saved.schema is None or isinstance(saved.model.form, BlackBox):
        return []
    for subject in saved.subjects:
        assert not isinstance(subject.form, BlackBox)
        text = model_text(subject.form, saved.schema, half_width=subject.half_width)
        try:
            agrees = subject.text == text or parse_rules(subject.text, saved.schema).text == text
        except InputError:
            agrees = False
        checker.require(agrees, "its printed text is not the model that was counted")
    return [checker.TEXT_NOT_CHECKED]
