"""docs/python-reference.md says what the docstrings do."""

import inspect
import subprocess
import sys
from pathlib import Path

import pytest
import tamis

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/python-reference.md").read_text()


def test_it_is_current():
    pytest.importorskip("griffe2md")
    made = subprocess.check_output([sys.executable, ROOT / "scripts/python_reference.py"], text=True)
    assert made == PAGE, "run: python scripts/python_reference.py > docs/python-reference.md"


def test_it_has_every_function():
    names = [name for name in tamis.__all__ if inspect.isfunction(getattr(tamis, name))]
    assert names and [name for name in names if f"### `{name}`" not in PAGE] == []
