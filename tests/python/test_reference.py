"""docs/python-reference.md says what the docstrings do, and docs/filters.png shows it."""

import inspect
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import tamis
from PIL import Image
from tamis._entry import FUNCTIONS

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/python-reference.md").read_text()


def test_it_is_current():
    pytest.importorskip("griffe2md")
    made = subprocess.check_output([sys.executable, ROOT / "scripts/python_reference.py"], text=True)
    assert made == PAGE, "run: python scripts/python_reference.py > docs/python-reference.md"


def test_it_has_every_function():
    names = [name for name in tamis.__all__ if inspect.isfunction(getattr(tamis, name))]
    assert names and [name for name in names if f"### `{name}`" not in PAGE] == []


def test_the_sheet_shows_every_function_that_gives_a_picture():
    script = runpy.run_path(ROOT / "scripts/filter_sheet.py")
    shown = {name for name, result in script["results"](script["draw_picture"]()) if result.min() < result.max()}
    assert FUNCTIONS.keys() - shown == {"count_in_range", "histogram", "measure", "otsu"}
    assert script["draw_sheet"]().size == Image.open(ROOT / "docs/filters.png").size
