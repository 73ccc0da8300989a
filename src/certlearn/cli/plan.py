"""`certlearn plan`."""

from typing import Annotated

from cyclopts import Parameter

from certlearn.cli.common import Confidence, Json, Verbose, show


def plan(
    *,
    max_error: Annotated[str | None, Parameter(help="The true error to show: 0.02 or 2%.")] = None,
    true_error: Annotated[
        str | None, Parameter(help="The error that you expect the model to have. Default: 0.")
    ] = None,
    power: Annotated[str, Parameter(help="How often such a model should pass.")] = "0.8",
    bits: Annotated[
        float | None, Parameter(help="The length of a model chosen on the same rows.")
    ] = None,
    class_size: Annotated[
        int | None, Parameter(help="The model will be the best of this many preset ones.")
    ] = None,
    family: Annotated[
        str | None,
        Parameter(help="Price a typical tree, rules, box, stump, score or linear model."),
    ] = None,
    conditions: Annotated[int | None, Parameter(help="With --family: the model's size.")] = None,
    columns: Annotated[
        int | None, Parameter(help="With --family: the table's columns. Default: 10.")
    ] = None,
    rows: Annotated[int | None, Parameter(help="Ask what this many rows can show.")] = None,
    sequential: Annotated[bool, Parameter(help="Plan for looking after every label.")] = False,
    gap: Annotated[
        str | None,
        Parameter(
            help="Plan to separate two models this far apart: 0.02 or 2%. "
            "With --margin: the new model's true lead. Default: 0.",
            allow_leading_hyphen=True,
        ),
    ] = None,
    margin: Annotated[
        str | None, Parameter(help="Plan for the gate of compare, with this margin: 0.01 or 1%.")
    ] = None,
    disagreement: Annotated[
        str | None,
        Parameter(help="The share of items that just one of two models gets right. Default: 20%."),
    ] = None,
    models: Annotated[
        int | None, Parameter(help="With --gap or --margin: how many models in all. Default: 2.")
    ] = None,
    lot_size: Annotated[
        int | None, Parameter(help="The rows are drawn from a lot of this many items.")
    ] = None,
    confidence: Confidence = "0.95",
    json: Json = False,
    verbose: Verbose = False,
) -> int:
    """Work out how many rows to label, or what a number of rows can show."""
    options = dict(locals())
    del options["json"], options["verbose"]
    from certlearn.tasks.plan.run import plan as run

    return show(run(**options), json, verbose)
