"""Flags made from the fields of an options dataclass."""

from collections.abc import Callable
from dataclasses import fields
from inspect import Parameter as Keyword
from inspect import signature
from typing import Annotated, Any, TypeVar

from cyclopts import Parameter

from certlearn.tasks.options import Options

Command = TypeVar("Command", bound=Callable[..., int])

Range = Annotated[
    tuple[float, float] | None,
    Parameter(
        help="For regression: the least and greatest target possible.", allow_leading_hyphen=True
    ),
]


def with_flags(options: type[Options]) -> Callable[[Command], Command]:
    """Give a command a flag for each option that it does not declare itself.

    The command receives those that the user typed in its `**options`.
    """

    def add_flags(command: Command) -> Command:
        declared = signature(command).parameters
        parameters = [each for each in declared.values() if each.kind != each.VAR_KEYWORD]
        for option in fields(options):
            if option.name not in declared:
                flag_type, text = option.metadata["flag_type"], option.metadata["help"]
                hint: Any = Annotated[flag_type, Parameter(help=text, group="Model and claims")]
                command.__annotations__[option.name] = hint
                keyword = Keyword(option.name, Keyword.KEYWORD_ONLY, default=option.default)
                parameters.append(keyword.replace(annotation=hint))
        command.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
        return command

    return add_flags
