"""Prints docs/python-reference.md, which griffe2md makes from the docstrings. It needs no build.

python scripts/python_reference.py > docs/python-reference.md
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe
import griffe2md

# Each module's title, in the order of the page.
FAMILIES = {
    "_linear": "Linear filters",
    "_gaussian": "Gaussians",
    "_gradient": "Gradients",
    "_edges": "Edges and corners",
    "_adaptive": "Adaptive filters",
    "_pyramid": "Pyramids",
    "_order": "Morphology and ranks",
    "_distance": "Distances and counts",
    "_pointwise": "Pointwise functions",
    "_regions": "Connected areas",
    "_watershed": "Peaks and basins",
    "_threshold": "Histograms and thresholds",
    "_measure": "Measurements",
    "_masks": "Masks",
}
OPTIONS = ("Layout", "Options", "PointwiseOptions")

INTRODUCTION = """\
# Python reference

The functions of `tamis`, from their docstrings; `scripts/python_reference.py` writes this page. [python.md](python.md)
describes arrays, dtypes and borders, and [ndimage.md](ndimage.md) the functions of `tamis.ndimage`."""

STYLE: Any = {
    **griffe2md.default_config,
    "heading_level": 3,
    "show_root_full_path": False,
    "show_bases": False,
    "members": False,
    "inherited_members": False,
    "summary": False,
    "line_length": 120,
}


def as_markdown(docstring: str) -> str:
    """Fences the examples, and makes a list of the lines that describe options."""
    fenced = re.sub(r"^>>> .*(\n.+)*", r"```pycon\n\g<0>\n```", docstring, flags=re.MULTILINE)
    return re.sub(r"^(\w+): ", r"- `\1`: ", fenced, flags=re.MULTILINE)


def entry(member: Any) -> str:
    member.docstring = griffe.Docstring(as_markdown(member.docstring.value), parent=member)
    return str(griffe2md.render_object_docs(member, STYLE)).strip()


def paragraphs(package: Any) -> Iterator[str]:
    families = {title: (package[name], list(map(str, package[name].exports))) for name, title in FAMILIES.items()}
    yield INTRODUCTION
    rows = (
        f"| {title} | {', '.join(f'[`{name}`](#{name})' for name in names)} |" for title, (_, names) in families.items()
    )
    yield "\n".join(["| Family | Functions |", "|---|---|", *rows])
    yield "## Shared options"
    yield from (entry(package["_arguments"][name]) for name in OPTIONS)
    for title, (module, names) in families.items():
        yield f"## {title}"
        yield module.docstring.value
        yield from (entry(module[name]) for name in names)


if __name__ == "__main__":
    sources = Path(__file__).parents[1] / "python"
    print("\n\n".join(paragraphs(griffe.load("tamis", search_paths=[sources], allow_inspection=False))))
