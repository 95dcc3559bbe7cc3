"""JAX arrays on the CPU. These skip without JAX."""

import os

import numpy as np
import pytest
import tamis
from tamis import _core, _libraries

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
jax = pytest.importorskip("jax")


def on_cpu(array):
    return jax.device_put(array, jax.devices("cpu")[0])


def unwritten(shape, type, gpu):
    """New memory may hold anything, even what looks like a sum that has saturated."""
    return np.full(shape, 2**31 - 1).astype(_libraries.DTYPES[type])


@pytest.fixture(params=["as on the CPU", "as on a GPU"])
def either_way(request, monkeypatch):
    """A GPU's arrays are written where they lie. Host memory stands in for its own."""
    if request.param == "as on a GPU":
        monkeypatch.setitem(_libraries.KNOWN_TYPES, type(on_cpu(0)), _libraries.ArrayApi(jax.numpy))
        monkeypatch.setattr(_libraries.ArrayApi, "LEGACY_STREAM", None)
        monkeypatch.setattr(_core, "synchronize", lambda gpu: None)
        monkeypatch.setattr(_core, "new_array", unwritten)


def test_a_sum_is_right_or_refused(either_way):
    image = on_cpu(np.full((3, 3), 65535, np.uint16))
    assert tamis.box_sum(image, 3)[1, 1] == 9 * 65535
    with pytest.raises(TypeError, match="jax_enable_x64"):
        tamis.box_sum(image, 201)
    with jax.enable_x64():
        assert int(tamis.box_sum(image, 201)[1, 1]) == 201**2 * 65535


@pytest.mark.parametrize(
    "function",
    [
        lambda a: tamis.distance_transform(a[..., 0], sites=(0, 40), return_nearest=True)[1],
        lambda a: tamis.distance_transform(a, sites=(0, 40), axes=(2, 0, 1), return_nearest=True)[1],
        lambda a: tamis.median(a, channel_axis=2, skip_alpha=True),
        lambda a: tamis.box(a, channel_axis=2, skip_alpha=True, region=np.s_[2:, :5]),
        lambda a: tamis.scale(a, 0.5, channel_axis=2, skip_alpha=True),
    ],
)
def test_results_are_numpys(noise, either_way, function):
    image = noise((9, 8, 4))
    got = function(on_cpu(image))
    assert isinstance(got, jax.Array)
    np.testing.assert_array_equal(np.asarray(got), function(image), strict=True)


def test_a_count_that_fits_is_narrowed():
    assert tamis.label(on_cpu(np.eye(3, dtype=bool)))[1] == 3


@pytest.mark.filterwarnings("ignore:Explicitly requested dtype")
def test_a_histogram_is_checked_only_once_it_is_written(either_way):
    assert tamis.histogram(on_cpu(np.eye(3, dtype=np.uint8)), 2, (0, 1))[0].tolist() == [6, 3]
