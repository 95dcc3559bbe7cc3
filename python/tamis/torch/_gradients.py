"""The gradients of linear filters. A `slope` is the gradient of the loss in one of a filter's results.

Such a filter pads the image by its border, slides a kernel over that, and keeps a region. The gradient in the image
undoes these in turn. Sliding the flipped kernel is the same filter between two flips, so no filter needs code here.
"""

from collections.abc import Collection, Sequence
from typing import Any

import torch

import tamis

from .._arguments import per_axis
from .._run import Reach
from ._packing import Given, listed, tensors_in
from ._samples import reach

_FACTORS = ("first", "second", "third")
_IN_WEIGHTS = {"convolve", "correlate", "convolve_separable", "correlate_separable"}
_IN_IMAGE = _IN_WEIGHTS | {
    *("box", "box_sum", "sobel", "scharr", "prewitt", "laplace", "gradient"),
    *("gaussian", "gaussian_laplace", "difference_of_gaussians", "unsharp"),
}


def wanted_gradients(name: str, given: Given) -> list[str]:
    """The arguments that require a gradient. It is an error if the function `name` lacks one."""
    wanted = [key for key, value in given.items() if any(each.requires_grad for each in tensors_in(value))]
    if wanted and (lack := _lack(name, given, wanted)):
        raise ValueError(f"tamis.{name} has no gradient{lack}; pass tensor.detach(), or use torch.no_grad()")
    return wanted


def _lack(name: str, given: Given, wanted: Collection[str]) -> str | None:
    if name.startswith("pyramid_"):
        return ", since it changes the image's shape"
    if name not in _IN_IMAGE:
        return ", since it is not a linear filter"
    if given.get("missing") is not None:
        return " with missing="
    border = given.get("border")
    if "ignore" in (border if isinstance(border, tuple | list) else [border]):
        return ' with border="ignore"'
    if name == "unsharp" and given.get("threshold", 0) != 0:
        return " with a threshold"
    if name == "gradient":
        outputs = given.get("outputs", "magnitude")
        if given.get("steepest_channel") or "magnitude" in outputs or "angle" in outputs:
            return " for a magnitude, an angle or steepest_channel"
    if given.get("out") is not None:
        return " with out="
    for key in wanted:
        if key not in ("image", "weights", *_FACTORS) or not isinstance(given[key], torch.Tensor):
            return f" in {key}"
    return None


def gradients(name: str, given: Given, slopes: Sequence[Any]) -> dict[str, torch.Tensor]:
    """In each argument that requires one."""
    wanted, image = wanted_gradients(name, given), given["image"]
    if image.numel() == 0:
        return {key: torch.zeros_like(given[key]) for key in wanted}
    dtypes = {each.dtype for each in (*slopes, *(given[key] for key in wanted))}
    dtype = torch.float64 if torch.float64 in dtypes else torch.float32
    padding = _Padding(reach(name, given), given)
    padded = [padding.of_slope(slope.to(dtype), image.shape) for slope in slopes]

    found = {}
    if "image" in wanted:
        found["image"] = padding.folded(sum(_flipped_filter(name, given, padding, *each) for each in enumerate(padded)))
    if in_weights := [key for key in wanted if key != "image"]:
        found |= _in_weights(name, given, in_weights, padding, padding.of_image(image.to(dtype)), padded[0])
    return {key: gradient.to(given[key]) for key, gradient in found.items()}


class _Padding:
    """What a filter sees around an image."""

    def __init__(self, reach: Reach, given: Given) -> None:
        border = given.get("border", "replicate")
        borders = border if isinstance(border, tuple) else [border] * len(reach.axes)
        self.axes = reach.axes
        self.sides = list(zip(reach.axes, reach.halo, borders, strict=True))
        self.value = given.get("border_value", 0)
        self.region = given.get("region") or [slice(None)] * len(reach.axes)

    def of_image(self, image: torch.Tensor) -> torch.Tensor:
        for axis, side, border in self.sides:
            if border == "constant":
                image = _padded(image, axis, side, side, float(self.value))
            else:
                image = image.index_select(axis, _sources(image.shape[axis], side, border, image.device))
        return image

    def of_slope(self, slope: torch.Tensor, shape: Sequence[Any]) -> torch.Tensor:
        """Zeros take it from its region of an image of that `shape` to the padded image."""
        for (axis, side, _), part in zip(self.sides, self.region, strict=True):
            start = part.start or 0
            start = torch.sym_max(start + shape[axis], 0) if start < 0 else torch.sym_min(start, shape[axis])
            slope = _padded(slope, axis, side + start, side + shape[axis] - start - slope.shape[axis])
        return slope

    def folded(self, padded: Any) -> torch.Tensor:
        """Adds each pixel of the border to the one that it repeats."""
        for axis, side, border in self.sides:
            inside = padded.narrow(axis, side, padded.shape[axis] - 2 * side)
            if border != "constant":
                sources = _sources(inside.shape[axis], side, border, padded.device)
                inside = torch.zeros_like(inside).index_add(axis, sources, padded)
            padded = inside
        return padded


def _padded(tensor: torch.Tensor, axis: int, before: Any, after: Any, value: float = 0) -> torch.Tensor:
    return torch.nn.functional.pad(tensor, (0, 0) * (tensor.ndim - 1 - axis) + (before, after), value=value)


def _sources(length: Any, side: int, border: str, device: torch.device) -> torch.Tensor:
    """For each place along a padded axis, the index of the pixel that it shows."""
    places = torch.arange(-side, length + side, device=device)
    if border == "replicate":
        return places.clamp(0, length - 1)
    if border == "wrap":
        return places % length
    period, last = (2 * length, 2 * length - 1) if border == "reflect" else (torch.sym_max(2 * length - 2, 1),) * 2
    return torch.minimum(places % period, last - places % period)


def _flipped_filter(name: str, given: Given, padding: _Padding, output: int, slope: torch.Tensor) -> Any:
    plain = {"border": "constant", "border_value": 0, "region": None, "dtype": slope.dtype}
    results = getattr(tamis, name)(**{**given, **plain, "image": slope.flip(padding.axes)})
    return listed(results)[output].flip(padding.axes)


def _in_weights(
    name: str, given: Given, wanted: Collection[str], padding: _Padding, image: torch.Tensor, slope: torch.Tensor
) -> dict[str, torch.Tensor]:
    """From the padded `image` and `slope`."""
    if given.get("skip_alpha"):
        channel = given["channel_axis"]
        image, slope = (each.narrow(channel, 0, each.shape[channel] - 1) for each in (image, slope))
    keys = [key for key in ("weights", *_FACTORS) if given.get(key) is not None]
    factors = [torch.as_tensor(given[key], dtype=slope.dtype, device=slope.device) for key in keys]
    shape = [length for factor in factors for length in factor.shape]
    anchor = given.get("anchor")
    anchor = [length // 2 for length in shape] if anchor is None else per_axis("anchor", anchor, len(shape))

    kernel = _correlation(image, slope, padding.axes) / given.get("divisor", 1)
    for axis, (length, origin) in enumerate(zip(shape, anchor, strict=True)):
        offsets = torch.arange(length, device=kernel.device) - origin
        kernel = kernel.index_select(axis, (-offsets if name.startswith("convolve") else offsets) % kernel.shape[axis])
    if keys == ["weights"]:
        return {"weights": kernel}

    def in_factor(axis: int) -> torch.Tensor:
        others = [each for other, factor in enumerate(factors) if other != axis for each in (factor, [other])]
        return torch.einsum(kernel, list(range(len(keys))), *others, [axis])

    return {key: in_factor(keys.index(key)) for key in wanted}


def _correlation(image: torch.Tensor, slope: torch.Tensor, axes: Sequence[int]) -> Any:
    """For each circular offset along `axes`, the sum of the slope times the image that far on.

    An FFT takes the same time and memory for any size of kernel.
    """
    last = list(range(-len(axes), 0))
    image, slope = (each.movedim(list(axes), last) for each in (image, slope))
    spectrum = torch.fft.rfftn(image, dim=last) * torch.fft.rfftn(slope, dim=last).conj()
    return torch.fft.irfftn(spectrum.sum_to_size(spectrum.shape[last[0] :]), image.shape[last[0] :])
