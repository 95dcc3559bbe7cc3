"""A pytest plugin that gives SciPy's own tests tamis.ndimage, and writes how each ended to TAMIS_OUTCOMES as JSON.

A test has reached Tamis if it called one of its functions, and that did not hand the call on.
"""

import functools
import json
import os
import types
from pathlib import Path

import pytest
import scipy.ndimage
from scipy._lib._array_api import xp_capabilities_table
from tamis import ndimage
from tamis.ndimage import _peers

calls = {"Tamis": 0, "peer": 0}
outcomes = {}


def counted(function, counter):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        calls[counter] += 1
        return function(*arguments, **keywords)

    return wrapper


def pytest_sessionstart():
    stand_in = types.ModuleType("scipy.ndimage")
    vars(stand_in).update(vars(scipy.ndimage))
    for name in set(ndimage.__all__) - set(_peers.FORWARDED):
        theirs, ours = getattr(scipy.ndimage, name), counted(getattr(ndimage, name), "Tamis")
        setattr(stand_in, name, ours)
        if theirs in xp_capabilities_table:
            xp_capabilities_table[ours] = xp_capabilities_table[theirs]
    scipy.ndimage = stand_in  # sys.modules keeps the real one, which is where Tamis looks.
    _peers._call_peer = counted(_peers._call_peer, "peer")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    calls.update(Tamis=0, peer=0)
    try:
        return (yield)
    finally:
        item.user_properties.append(("reached", calls["Tamis"] > calls["peer"]))


def pytest_runtest_logreport(report):
    if report.when == "call" and not report.skipped:
        outcomes[report.nodeid.partition("::")[2]] = report.passed, dict(report.user_properties)["reached"]


def pytest_sessionfinish():
    Path(os.environ["TAMIS_OUTCOMES"]).write_text(json.dumps(outcomes))
