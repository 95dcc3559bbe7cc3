"""SciPy's own tests of filters, morphology and measurements, from the installed package, on Tamis's functions."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

# Every test that fails, by its cause.
FAILURES = {
    "it expects the words of SciPy's message": r"test_filter_(invalid_footprint_ndim|tuple_length_mismatch)\[",
    "it expects an unsigned difference to wrap around": r"test_(sobel|prewitt)0[123]\[.*uint",
    "it expects a bool minus a height to wrap around": r"test_(white|black)_tophat03\[",
    "it expects float16 to be refused": r"test_gaussian_filter_float16\[",
    "it expects a float32 blur to keep the sum to 3 parts in 10^8": r"test_gauss03\[",
}


def test_scipys_tests_pass(tmp_path):
    modules = [f"scipy.ndimage.tests.test_{name}" for name in ("filters", "morphology", "measurements")]
    search = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    subprocess.run(
        [sys.executable, "-B", "-m", "pytest", "-q", "--tb=no", "-rN", "-p", "in_scipys_place", "--pyargs", *modules],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": search, "TAMIS_OUTCOMES": "outcomes.json"},
        check=False,
    )
    outcomes = json.loads((tmp_path / "outcomes.json").read_text())
    failed = [name for name, (passed, _) in outcomes.items() if not passed]
    assert [name for name in failed if not any(re.search(pattern, name) for pattern in FAILURES.values())] == []
    reached = [passed for passed, reached_tamis in outcomes.values() if reached_tamis]
    assert len(reached) >= 3500
    assert sum(reached) >= 0.97 * len(reached)
