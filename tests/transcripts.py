"""Run the examples of a Markdown page, and give the page back with the output that they print.

- In a `console` block, the lines under `$ certlearn ...` are what it prints. It must exit with 0,
  unless it ends in `# exits with N`.
- A `python` block that prints is followed by a `text` block of its output. A page's blocks share
  their variables. Long decimals are cut at six places, as the last digits vary by platform.
- In either kind of output, a line `...` stands for lines that are left out.
"""

import io
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from difflib import SequenceMatcher

from certlearn.cli import main

EXAMPLE = re.compile(
    r"^```console\n(?P<console>.*?)^```\n"
    r"|^```python\n(?P<python>.*?)^```\n(?:\n```text\n(?P<output>.*?)^```\n)?",
    re.M | re.S,
)
COMMAND = re.compile(r"^(?P<line>\$ certlearn (?:.*\\\n)*.*\n)(?P<output>(?:(?!\$ ).*\n)*)", re.M)
LONG_DECIMAL = re.compile(r"(\d\.\d{6})\d{4,}")


def rerun(page):
    names = {"__name__": "__main__"}

    def example(match):
        if match["console"] is not None:
            return f"```console\n{COMMAND.sub(_command, match['console'])}```\n"
        printed = LONG_DECIMAL.sub(r"\1...", _captured(exec, match["python"], names)[1])
        output = f"\n```text\n{abridged(printed, match['output'] or '')}```\n" if printed else ""
        return f"```python\n{match['python']}```\n{output}"

    return EXAMPLE.sub(example, page)


def _command(match):
    words = shlex.split(match["line"].replace("\\\n", " "), comments=True)[2:]
    status, printed = _captured(main, words)
    stated = re.search(r"# exits with (\d+)$", match["line"])
    assert status == (int(stated[1]) if stated else 0), f"{match['line']}exits with {status}"
    shown = match["output"].rstrip("\n")
    assert shown.strip() != "...", f"{match['line']}shows nothing of its output"
    return match["line"] + abridged(printed, shown) + match["output"][len(shown) + 1 :]


def _captured(function, *arguments):
    with redirect_stdout(stream := io.StringIO()), redirect_stderr(stream):
        return function(*arguments), stream.getvalue()


def abridged(printed, shown):
    """The printed lines, with `...` in the places where the page has it."""
    lines, kept, done = [line.rstrip() for line in printed.splitlines()], [], 0
    parts = [part.splitlines() for part in re.split(r"^ *\.\.\.$\n?", shown, flags=re.M)]
    marks = re.findall(r"^ *\.\.\.$", shown, re.M)
    for place, part in enumerate(parts):
        if part or not marks:
            start = _likeliest(part[0], lines, done) if place else 0
            last = place == len(marks)
            done = len(lines) if last else _likeliest(part[-1], lines, start, len(part) - 1) + 1
            kept += lines[start:done]
        kept += marks[place : place + 1]
    return "".join(f"{line}\n" for line in kept)


def _likeliest(line, lines, start, offset=0):
    """The place of the most similar line from `start` on; of equals, the nearest to `offset`."""

    def likeness(place):
        return SequenceMatcher(None, line, lines[place]).ratio(), -abs(place - start - offset)

    return max(range(start, len(lines)), key=likeness, default=start)
