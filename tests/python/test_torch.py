"""PyTorch's tracers and gradients. These skip without PyTorch."""

import io
import subprocess
import sys

import numpy as np
import pytest
import tamis
from conftest import needs
from region_functions import FUNCTIONS as ON_REGIONS
from tamis._entry import FUNCTIONS

torch = pytest.importorskip("torch")
make_fx = pytest.importorskip("torch.fx.experimental.proxy_tensor").make_fx


@pytest.mark.parametrize(
    "write",
    [
        lambda x: tamis.box(x, (1, 3), out=x),
        lambda x: tamis.scale(x[0], 2, out=x[0]),
        lambda x: tamis.gradient(x, ("x", "y"), out=(None, x)),
        lambda x: tamis.distance_transform(x, out=x),
        lambda x: tamis.flood_fill(x, (0, 0), 5, out=x),
    ],
)
def test_autograd_learns_that_out_has_changed(write):
    image, weights = torch.tensor([[0.0, 9.0, 0.0]]), torch.ones(1, 3, requires_grad=True)
    loss = (weights * image).sum()
    write(image)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_missing_is_traced_but_has_no_gradient():
    image = torch.tensor([[np.nan, 2, 4, np.nan, np.nan, np.nan, 8]])

    def filled(image):
        return tamis.box(image, (1, 3), missing=np.nan, missing_out=-1, border="ignore")

    assert torch.compile(filled, fullgraph=True, backend="aot_eager")(image).tolist() == [[2, 3, 3, 4, -1, 8, 8]]
    wide = torch.tensor([[2**62 + 1, 2**62, 2**62 + 1]])
    assert make_fx(lambda a: tamis.dilate(a, missing=2**62 + 1))(wide)(wide).tolist() == [[2**62] * 3]
    with pytest.raises(ValueError, match="box has no gradient with missing="):
        filled(image.requires_grad_())
    with pytest.raises(ValueError, match='gaussian has no gradient with border="ignore"'):
        tamis.gaussian(image, 1, border="ignore")


def test_out_in_inference_mode():
    with torch.inference_mode():
        image = torch.tensor([[0.0, 9.0, 0.0]])
        assert tamis.box(image, (1, 3), out=image).tolist() == [[3, 3, 3]]


HW, MASK = {"axes": (1, 2)}, np.array([[1, 0, 1], [0, 1, 1]], bool)
MORPHOLOGY = [
    "minimum",
    "maximum",
    "erode",
    "dilate",
    "open",
    "close",
    "top_hat",
    "black_hat",
    "morphological_gradient",
    "median",
]
REGION, BALL = np.s_[1:-1, -5:], tamis.ball(1)  # Dynamo can trace neither.

# Each takes three images of the values 0 to 4.
CALLS = {
    **{name: lambda a, call=call: call(a, **HW) for name, call in ON_REGIONS.items()},
    **{name: lambda a, name=name: getattr(tamis, name)(a, MASK, **HW) for name in MORPHOLOGY},
    **{
        name: lambda a, name=name: getattr(tamis, name)(a, channel_axis=0)
        for name in ("box", "box_sum", "sobel", "scharr", "prewitt", "laplace", "distance_transform")
    },
    **{
        name: lambda a, name=name: getattr(tamis, name)(a, (1, 0.5, 2), dtype=np.float32)
        for name in ("gaussian", "gaussian_laplace", "difference_of_gaussians", "unsharp")
    },
    "convolve": lambda a: tamis.convolve(a, a[0, :2, :3], divisor=5, region=REGION, **HW),
    "correlate": lambda a: tamis.correlate(a.permute(1, 2, 0), [[1.5, 2]], channel_axis=2, skip_alpha=True),
    "convolve_separable": lambda a: tamis.convolve_separable(a[0].T, [1, 2], a[0, 0, :3], dtype=torch.int32),
    "correlate_separable": lambda a: tamis.correlate_separable(a, [1], [1, 2], [3, 1], border=("wrap",) * 3),
    "rank": lambda a: tamis.rank(window=tamis.disk(1), rank=1, image=a[1]),
    "percentile": lambda a: tamis.percentile(a, 30, BALL),
    "gradient": lambda a: tamis.gradient(a, ("x", "angle"), channel_axis=0, steepest_channel=True),
    "gradient of one output": lambda a: tamis.gradient(a[0].bfloat16(), ["y"]),
    "canny": lambda a: tamis.canny(a, 2, 6, channel_axis=0),
    "harris": lambda a: tamis.harris(a, **HW),
    "bilateral": lambda a: tamis.bilateral(a, BALL, 1, 2),
    "guided": lambda a: tamis.guided(a, 3, 1, guide=a[0], channel_axis=0),
    "wiener": lambda a: tamis.wiener(a, 3, 1, region=REGION, **HW),
    "local_threshold": lambda a: tamis.local_threshold(a, 3, "sauvola", **HW),
    "pyramid_down": lambda a: tamis.pyramid_down(a, **HW),
    "pyramid_up": lambda a: tamis.pyramid_up(a[0], (2 * a.shape[1] - 1, 2 * a.shape[2])),
    "nearest sites": lambda a: tamis.distance_transform(a, sites=(3, np.inf), return_nearest=True, **HW),
    "count_in_range": lambda a: tamis.count_in_range(a, 1, 2, axes=(0, 2)),
    "subtract": lambda a: tamis.subtract(a[0, :, :1], a, dtype="int16"),
    "scale": lambda a: tamis.scale(a[0, 0], 0.5, 3),
    "where": lambda a: tamis.where(a[0] > 1, 7, a),
    "measure": lambda a: tamis.measure(a, a, percentiles=50, max_labels=3, **HW),
    "measure with channels": lambda a: tamis.measure(a[0], a, channel_axis=0, properties="mean"),
    "out": lambda a: (tamis.box(a, out=(out := a.float() + 1), channel_axis=0, skip_alpha=True), out),
    "one out of two": lambda a: (*tamis.gradient(a, ("x", "y"), out=(None, out := a.double()), **HW), out),
}


def images(seed, shape=(3, 7, 9)):
    return torch.randint(5, shape, generator=torch.Generator().manual_seed(seed), dtype=torch.uint8)


def assert_same(got, want):
    assert type(got) is type(want)
    torch.testing.assert_close(got, want, rtol=0, atol=0, equal_nan=True)


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, image):
        return self.function(image)


def compiled(function, backend="aot_eager", **options):
    torch.compiler.reset()
    return torch.compile(function, backend=backend, fullgraph=True, **options)


# Recent releases have `trace` only in its private module.
TRACERS = {
    "compile": lambda function, example: compiled(function),
    "export": lambda function, example: torch.export.export(Module(function), (example,)).module(),
    "make_fx": lambda function, example: make_fx(lambda image: function(image))(example),
    "jit.trace": lambda function, example: torch.jit._trace.trace(Module(function), example, strict=False),
}


def test_every_function_is_called():
    assert CALLS.keys() >= FUNCTIONS.keys()
    assert {name for name in tamis.__all__ if name.islower()} - FUNCTIONS.keys() == {
        *("__version__", "gpus", "ball", "cross", "disk", "ellipsoid")
    }


@pytest.mark.filterwarnings("ignore:.*torch.jit.trace.* is deprecated")
@pytest.mark.parametrize("tracer", TRACERS)
@pytest.mark.parametrize("name", CALLS)
def test_a_traced_call_is_as_eager(name, tracer):
    traced = TRACERS[tracer](CALLS[name], images(0))
    assert_same(traced(images(1)), CALLS[name](images(1)))


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        needs("torch")
    return request.param


# Without `max_labels`, a table's size needs a wait for the GPU.
@pytest.mark.parametrize("name", sorted(CALLS.keys() - {"measure with channels"}))
def test_a_compiled_call_in_a_cuda_graph(name):
    needs("torch")
    function, image = compiled(CALLS[name]), images(0).cuda()
    function(image)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        result = function(image)
    image.copy_(images(1))
    graph.replay()
    assert_same(result, CALLS[name](image))


@pytest.mark.parametrize("name", CALLS)
def test_opcheck(name, device):
    graph = make_fx(lambda image: CALLS[name](image))(images(0).to(device))
    checked = []

    class Checker(torch.fx.Interpreter):
        def call_function(self, target, arguments, keywords):
            if getattr(target, "namespace", None) == "tamis":
                checked.append(torch.library.opcheck(target, ([*arguments[0]], arguments[1])))
            return super().call_function(target, arguments, keywords)

    Checker(graph).run(images(1).to(device))
    assert checked


@pytest.mark.parametrize("name", ["median", "convolve", "label", "histogram", "subtract", "measure"])
def test_one_graph_serves_every_size(name):
    function = compiled(CALLS[name], dynamic=True)
    function(images(0, (4, 8, 9)))
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_same(function(images(1, (5, 12, 20))), CALLS[name](images(1, (5, 12, 20))))


def test_numbers_that_change_between_calls():
    function = compiled(lambda a, sigma, window: tamis.gaussian(a, sigma, window=window, **HW))
    for sigma, window in ((1.0, 3), (2.0, 5), (0.5, 7)):
        assert_same(function(images(0), sigma, window), tamis.gaussian(images(0), sigma, window=window, **HW))


def test_a_numpy_image_in_a_compiled_function():
    image = images(0)[0].numpy()
    np.testing.assert_array_equal(torch.compile(tamis.median, backend="eager")(image), tamis.median(image), strict=True)


def test_a_saved_program_loads_in_another_process():
    torch.export.save(torch.export.export(Module(CALLS["median"]), (images(0),)), saved := io.BytesIO())
    script = """if True:
        import io, sys, tamis.torch, torch
        program = torch.export.load(io.BytesIO(sys.stdin.buffer.read()))
        assert program.module()(torch.full((3, 7, 9), 2, dtype=torch.uint8)).eq(2).all()"""
    subprocess.run([sys.executable, "-c", script], input=saved.getvalue(), check=True)


def test_the_first_call_may_be_a_compiled_one():
    script = """if True:
        import tamis, torch
        box = torch.compile(lambda a: tamis.box_sum(a) + 1, backend="aot_eager", fullgraph=True)
        assert box(torch.ones(2, 2)).eq(10).all()"""
    subprocess.run([sys.executable, "-c", script], check=True)


def reals(*shape):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, dtype=torch.float64, generator=generator).requires_grad_()


BORDERS = ["replicate", "reflect", "mirror", "wrap", "constant"]
LINEAR = {
    **{name: getattr(tamis, name) for name in ("sobel", "scharr", "prewitt", "laplace")},
    "box": lambda a, **o: tamis.box(a, (2, 13), **o),
    "box_sum": lambda a, **o: tamis.box_sum(a, 4, anchor=(-1, 2), **o),
    "gaussian": lambda a, **o: tamis.gaussian(a, (0.6, 2), order=(1, 0), **o),
    "gaussian of an even window": lambda a, **o: tamis.gaussian(a, 1, window=(4, 2), **o),
    "gaussian_laplace": lambda a, **o: tamis.gaussian_laplace(a, 0.8, **o),
    "difference_of_gaussians": lambda a, **o: tamis.difference_of_gaussians(a, 0.5, **o),
    "unsharp": lambda a, **o: tamis.unsharp(a, 1, amount=2, **o),
    "gradient": lambda a, **o: tamis.gradient(a, ("y", "x"), kernel="sobel5", spacing=(2, 3), **o),
    "a region": lambda a, **o: tamis.convolve(a, MASK * 2, region=np.s_[-3:, 1:4], **o),
    "one row": lambda a, **o: tamis.box(a[:1], **o),
}


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("name", LINEAR)
def test_gradients_in_the_image(name, border, device):
    assert torch.autograd.gradcheck(
        lambda a: LINEAR[name](a, border=border, border_value=3), reals(4, 5).to(device), nondet_tol=1e-14
    )


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("function", [tamis.convolve, tamis.correlate])
@pytest.mark.parametrize(
    "options",
    [
        {"channel_axis": 1},
        {"axes": (2, 0), "anchor": (3, -1), "divisor": -3},
        {"channel_axis": -1, "skip_alpha": True, "region": np.s_[1:, :1]},
    ],
)
def test_gradients_in_the_weights(function, options, border, device):
    def call(image, weights):
        return function(image, weights, border=border, border_value=3, **options)

    assert torch.autograd.gradcheck(call, (reals(3, 2, 4).to(device), reals(2, 5).to(device)), nondet_tol=1e-14)


@pytest.mark.parametrize(
    ("function", "shapes"),
    [
        (tamis.convolve, [(2, 3, 2)]),
        (tamis.convolve_separable, [(2,), (3,), (4,)]),
        (lambda a, b, **o: tamis.correlate_separable(a, [1, 2], b, np.array([0.1, 3]), anchor=0, **o), [(3,)]),
        (lambda a, **o: tamis.gradient(a, ("z", "x"), **o), []),
    ],
)
def test_gradients_of_volumes_and_their_own_gradients(function, shapes):
    def call(*tensors):
        return function(*tensors, axes=(2, 0, 1), border=("constant", "wrap", "mirror"), border_value=2)

    tensors = [reals(*shape) for shape in [(3, 2, 4), *shapes]]
    assert torch.autograd.gradcheck(call, tensors) and torch.autograd.gradgradcheck(call, tensors, fast_mode=True)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.uint8])
def test_gradients_with_other_dtypes(dtype):
    image, weights = images(0).to(dtype).requires_grad_(dtype.is_floating_point), reals(1, 1)
    tamis.convolve(image, weights, dtype="float32", **HW).mul_(2).sum().backward()
    torch.testing.assert_close(weights.grad, 2 * image.double().sum().reshape(1, 1), rtol=1e-5, atol=0)
    if image.requires_grad:
        torch.testing.assert_close(image.grad, torch.full_like(image, 2 * weights.item()))


@pytest.mark.parametrize(("backend", "dynamic"), [("aot_eager", False), ("aot_eager", True), ("inductor", False)])
def test_compiled_gradients(backend, dynamic):
    def loss(image, weights):
        smooth = tamis.gaussian(image.permute(1, 2, 0), 1, channel_axis=2, border="mirror", region=REGION)
        return tamis.convolve(smooth, weights, channel_axis=2, border="reflect").square().sum()

    tensors = reals(3, 6, 7), reals(2, 3)
    got = torch.autograd.grad(compiled(loss, backend, dynamic=dynamic)(*tensors), tensors)
    torch.testing.assert_close(got, torch.autograd.grad(loss(*tensors), tensors))


def test_opcheck_with_gradients():
    from tamis.torch._packing import pack

    call = pack({"image": reals(5, 6), "weights": reals(2, 3), "border": "wrap"})
    assert set(torch.library.opcheck(torch.ops.tamis.convolve, call).values()) == {"SUCCESS"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (tamis.median, "tamis.median has no gradient"),
        (lambda a: tamis.erode(a.detach(), heights=a), "tamis.erode has no gradient"),
        (tamis.gradient, "tamis.gradient has no gradient for a magnitude"),
        (lambda a: tamis.unsharp(a, 1, threshold=2), "with a threshold"),
        (lambda a: tamis.box(a, out=a.detach()), "with out="),
        (lambda a: tamis.gaussian(a, a[0, 0].abs()), "no gradient in sigma"),
    ],
)
def test_other_gradients_are_refused_by_name(call, message):
    with pytest.raises(ValueError, match=message):
        call(reals(3, 3))
    with torch.no_grad():
        assert call(reals(3, 3)).shape == (3, 3)


def test_a_tangent_is_not_dropped():
    forward = torch.autograd.forward_ad
    with forward.dual_level(), pytest.raises(ValueError, match="no forward-mode"):
        tamis.box(forward.make_dual(torch.ones(3, 3), torch.ones(3, 3)))


def test_what_an_operator_cannot_take():
    with pytest.raises(TypeError, match="the image must be a tensor too"):
        tamis.convolve(np.ones((3, 3)), reals(2, 2))
    with pytest.raises(TypeError, match="window is a set"):
        tamis.box(reals(3, 3), {3})
    with pytest.raises(TypeError, match="depends on bins"):
        make_fx(lambda a: tamis.histogram(a, a[0, 0]), tracing_mode="fake")(images(0)[0])
