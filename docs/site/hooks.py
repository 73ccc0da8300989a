"""MkDocs hooks: bring in the files outside docs/, and fill in the two pages made from the code."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File

import certlearn
from certlearn.cli import COMMANDS, build_app

ROOT = Path(__file__).parents[2]
OUTSIDE = ("README.md", "CHANGELOG.md", "benchmarks/**/*.md", "src/certlearn/checker*.py")
WITH_METHODS = ("HypothesisClass", "Loss", "Monitor", "SequentialTest")
"""Other classes have only a public constructor, or scikit-learn's usual methods."""
LINK = re.compile(r"(?<=\]\()(?!https?:)[^)#\s]+(?=[)#])")


def on_files(files, config):
    for path in (path for pattern in OUTSIDE for path in sorted(ROOT.glob(pattern))):
        name = path.relative_to(ROOT).as_posix()
        files.append(File.generated(config, name, abs_src_path=str(path)))
    return files


def on_page_markdown(markdown, page, config, files):
    """Links are written for the repository. On the site, docs/ and the root are one folder."""
    folder = Path(page.file.abs_src_path).parent.relative_to(ROOT).as_posix()

    def moved(link):
        target = posixpath.normpath(posixpath.join(folder, link[0])).removeprefix("docs/")
        return posixpath.relpath(target, posixpath.dirname(page.file.src_uri) or ".")

    made = {"commands.md": commands, "python.md": python_names}.get(page.file.src_uri, str)
    return LINK.sub(moved, markdown) + made()


def commands():
    text = build_app().generate_docs()
    sections = re.split(r"^(?=## )", text, flags=re.M)
    titles = tuple(f"## certlearn {name}\n" for name in COMMANDS)
    kept = "".join(section for section in sections if section.startswith(titles))
    return "\n" + re.sub(r" \*\[default: (False|\(\))\]\*", "", kept)


def python_names():
    homes = {name: f"certlearn.{home}.{name}" for name, home in certlearn._HOMES.items()}
    text = section("certlearn", homes)
    for module in (getattr(certlearn, name) for name in certlearn._MODULES):
        values = {name: getattr(module, name) for name in module.__all__}
        homes = {name: f"{v.__module__}.{v.__qualname__}" for name, v in values.items()}
        text += section(module.__name__, homes)
    return text


def section(title, homes):
    entries = (
        f"::: {homes[name]}\n    options:\n      heading: {name}\n      toc_label: {name}\n"
        + ("\n" if name in WITH_METHODS else "      members: false\n\n")
        for name in sorted(homes, key=str.lower)
    )
    return f"\n## {title}\n\n{''.join(entries)}"
