"""Random arguments for each function of scipy.ndimage."""

import numpy as np
import scipy.ndimage
from numpy.testing import assert_allclose

MODES = ["reflect", "constant", "nearest", "mirror", "wrap", "grid-wrap", "grid-constant", "grid-mirror"]


class Draw:
    """Samples are small and signed, and windows fit the array, which keeps clear of SciPy's faults."""

    def __init__(self, seed, dtypes=("int16", "int64", "float32", "float64")):
        self.random = np.random.default_rng(seed)
        self.shape = tuple(self.random.integers(5, 12, self.pick(1, 2, 2, 3, 3, 4)).tolist())
        self.image = (self.random.random(self.shape) * 40 - 9).astype(self.pick(*dtypes))
        self.axes = self.random.permutation(len(self.shape))[: self.pick(1, 2, 3)].tolist()

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def each(self, *choices):
        return [self.pick(*choices) for _ in self.axes]

    def mask(self, shape, share=0.6):
        cells = self.random.random(shape) < share
        cells.flat[0] = True
        return cells

    def border(self, per_axis=False):
        mode = self.each(*MODES) if per_axis and self.pick(True, False) else self.pick(*MODES)
        return {"mode": mode, "cval": self.pick(0.0, 3.0), "output": self.pick(None, None, np.float64)}

    def window(self, per_axis=False):
        return {"origin": self.each(0, 0, -1, 1), "axes": self.axes, **self.border(per_axis)}

    def element(self):
        shape = self.each(3, 4, 5)
        if len(self.shape) == 1:  # SciPy's ranks of a list ignore a footprint's holes, and garble another dtype.
            return {"size": shape, **self.window(), "output": None}
        return self.pick({"size": shape}, {"footprint": self.mask(shape)}) | self.window()


def weighted(draw):
    weights = draw.random.integers(-8, 9, draw.each(3, 4, 5)) / draw.pick(1, 8)
    return {"weights": weights * draw.pick(1, 1, 1 + 2j), **draw.window(), "output": None}


def along_one(draw, **arguments):
    return {"axis": draw.axes[0], **draw.border(), **arguments}


def gaussian(draw):
    return {"sigma": draw.each(0.6, 1.0), "axes": draw.axes, "truncate": draw.pick(2.0, 4.0), **draw.border(True)}


def grey(draw):
    draw.axes.sort()
    arguments = draw.element() | {"output": None}
    if "footprint" in arguments and draw.pick(True, False):
        arguments["structure"] = draw.random.integers(0, 5, arguments["footprint"].shape)
    return arguments


def binary(draw, *optional):
    draw.image = draw.mask(draw.shape, draw.pick(0.1, 0.6, 0.9)).astype(draw.pick("bool", "uint8", "float32"))
    usual = scipy.ndimage.generate_binary_structure(len(draw.axes), draw.pick(1, 2, 3))
    structure = draw.pick(usual, draw.mask(draw.each(3, 4, 5)))
    origin = [0 if structure is usual or len(draw.axes) > 1 else draw.pick(0, -1, 1) for _ in draw.axes]
    structure[tuple(size // 2 + shift for size, shift in zip(structure.shape, origin, strict=True))] = True
    choices = {
        "mask": draw.pick(None, draw.mask(draw.shape, 0.8)),
        "border_value": draw.pick(0, 1),
        "iterations": draw.pick(1, 2, 0),
        "brute_force": True,
    }
    return {"structure": structure, "origin": origin, "axes": draw.axes} | {name: choices[name] for name in optional}


def labelled(draw):
    index = draw.pick(None, 2, [1, 2], [3, 0, -1], np.array([1, 2, 3, 1]))
    labels = draw.random.permutation(draw.image.size).reshape(draw.shape) % 5 - 1
    draw.image = (draw.random.permutation(draw.image.size).reshape(draw.shape) + 1).astype(draw.image.dtype)
    return draw.pick({}, {"labels": labels, "index": index}, {"labels": labels, "index": index})


def areas(draw):
    draw.image = draw.mask(draw.shape, 0.4)
    return {"structure": scipy.ndimage.generate_binary_structure(len(draw.shape), draw.pick(1, 2, 3))}


def boxes(draw):
    draw.image = scipy.ndimage.label(draw.mask(draw.shape, 0.3))[0] * 2
    return {"max_label": draw.pick(0, 3)}


def distances(draw):
    draw.image = ~draw.mask(draw.shape, 0.05)
    return {"sampling": draw.pick(None, 2, draw.random.random(len(draw.shape)) + 0.5)}


RECIPES = {
    "convolve correlate": weighted,
    "convolve1d correlate1d": lambda draw: along_one(draw, weights=[1, -2, 0.5, 3], origin=draw.pick(-2, 0, 1)),
    "uniform_filter minimum_filter maximum_filter": lambda draw: {"size": draw.each(3, 4, 5), **draw.window(True)},
    "uniform_filter1d minimum_filter1d maximum_filter1d": lambda draw: along_one(draw, size=4, origin=draw.pick(-2, 1)),
    "sobel prewitt": along_one,
    "laplace": lambda draw: {"axes": draw.axes, **draw.border(True)},
    "gaussian_filter": lambda draw: {"order": draw.each(0, 0, 1, 3), **gaussian(draw)},
    "gaussian_filter1d": lambda draw: along_one(draw, sigma=1.5, order=draw.pick(0, 2), radius=draw.pick(0, 3)),
    "gaussian_laplace gaussian_gradient_magnitude": lambda draw: (
        gaussian(draw) | {"axes": None, "sigma": 0.7, "mode": draw.pick(*MODES), "output": np.float64}
    ),
    "median_filter": Draw.element,
    "rank_filter": lambda draw: {"rank": draw.pick(0, -1), **draw.element()},
    "percentile_filter": lambda draw: {"percentile": draw.pick(30, -10, 100), **draw.element()},
    "grey_erosion grey_dilation grey_opening grey_closing white_tophat black_tophat": grey,
    "morphological_gradient morphological_laplace": grey,
    "binary_erosion binary_dilation binary_opening binary_closing": lambda draw: binary(
        draw, "mask", "border_value", "iterations", "brute_force"
    ),
    "binary_propagation": lambda draw: binary(draw, "mask", "border_value"),
    "binary_fill_holes": binary,
    "binary_hit_or_miss": lambda draw: {"axes": binary(draw)["axes"], "structure1": draw.mask(draw.each(2, 3), 0.3)},
    "sum sum_labels mean variance standard_deviation median minimum maximum center_of_mass": labelled,
    "minimum_position maximum_position extrema": labelled,
    "label": areas,
    "find_objects": boxes,
    "distance_transform_edt": distances,
}
CALLS = {name: recipe for names, recipe in RECIPES.items() for name in names.split()}


def assert_same(ours, theirs, steps):
    """A pass that is truncated may fall on either side of a whole number, so integers may differ by `steps`."""
    if isinstance(theirs, tuple | list):
        assert type(ours) is type(theirs)
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair, steps)
    elif theirs is None or isinstance(theirs, slice):
        assert ours == theirs
    else:
        ours, theirs = np.asarray(ours), np.asarray(theirs)
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        assert_allclose(ours * 1.0, theirs * 1.0, rtol=1e-5, atol=steps if theirs.dtype.kind == "i" else 1e-3)
