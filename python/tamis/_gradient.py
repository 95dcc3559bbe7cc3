"""The derivatives of an image along each axis, and their length and direction, from one read of it."""

from collections.abc import Sequence
from typing import Any, Literal, Unpack

from ._arguments import Options, RealPerAxis, per_axis, real
from ._axes import filtered_count
from ._entry import public
from ._run import run_outputs

__all__ = ["gradient"]

Output = Literal["x", "y", "z", "magnitude", "angle"]

# The places of the binding's outputs.
_IMAGE_PLACES = {"x": 0, "y": 1, "magnitude": 2, "angle": 3}
_VOLUME_PLACES = {"x": 0, "y": 1, "magnitude": 2, "z": 3}


def _for_each(name: str, value: Any, count: int) -> Sequence[Any]:
    """One value for each of `count` outputs."""
    if not isinstance(value, tuple | list):
        return [value] * count
    if len(value) != count:
        raise ValueError(f"{name} has {len(value)} entries but outputs has {count}")
    return value


@public
def gradient(
    image: Any,
    outputs: Output | Sequence[Output] = "magnitude",
    *,
    kernel: Literal["sobel", "scharr", "prewitt", "sobel5"] = "sobel",
    norm: Literal["l2", "l1"] = "l2",
    spacing: float | RealPerAxis | None = None,
    steepest_channel: bool = False,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """Any of "x", "y", "magnitude" and "angle": one array for one name, and a tuple for a sequence of names.

    x is along the columns and y along the rows, each positive where values grow with the index. They are the kernel's
    plain sums, as `sobel` gives them, or with a `spacing` the change in value for each unit of length. The angle is
    arctan2(y, x). `steepest_channel` takes each pixel from the channel with the longest gradient, so the results have
    no channel axis. For several outputs, `out` is a tuple with an array or None for each, and `dtype` may be a tuple.

    A volume has "z", along its first filtered axis, and has neither "angle" nor `steepest_channel`.

    >>> gradient(np.uint8([[9, 9, 0, 0]])).tolist()
    [[0.0, 36.0, 36.0, 0.0]]
    >>> [slope.tolist() for slope in gradient(np.uint8([[0, 3, 6]]), ("x", "y"), spacing=0.5)]
    [[[3.0, 6.0, 3.0]], [[0.0, 0.0, 0.0]]]
    """
    names: list[Any] = list(outputs) if isinstance(outputs, tuple | list) else [outputs]
    count = filtered_count(image, options, spacing)
    places = _IMAGE_PLACES if count == 2 else _VOLUME_PLACES
    if not names or any(not isinstance(name, str) or name not in places or names.count(name) > 1 for name in names):
        raise ValueError(
            f"outputs is {outputs!r}; along {count} axes it must be one or more of {', '.join(places)}, "
            "each at most once"
        )
    for name, value in (("kernel", kernel), ("norm", norm)):
        if not isinstance(value, str):
            raise TypeError(f"{name} is {value!r}; it must be a name that help(tamis.gradient) lists")
    if steepest_channel and count == 3:
        raise ValueError("steepest_channel is for images, not for volumes")
    if steepest_channel and options.get("channel_axis") is None:
        raise ValueError("steepest_channel needs channel_axis")
    out = options.get("out")
    if len(names) > 1 and out is not None and not isinstance(out, tuple | list):
        raise TypeError(f"out must be a tuple, with an array or None for each of the {len(names)} outputs")

    requests = zip(_for_each("dtype", dtype, len(names)), _for_each("out", out, len(names)), strict=True)
    wanted = {places[name]: request for name, request in zip(names, requests, strict=True)}
    steps = None if spacing is None else per_axis("spacing", spacing, count, real)
    last = bool(steepest_channel) if count == 2 else (places["z"], places["y"], places["x"])
    results = run_outputs(
        image, "gradient", (kernel, norm, steps, last), options, count, wanted, bool(steepest_channel)
    )
    return results[0] if isinstance(outputs, str) else tuple(results)
