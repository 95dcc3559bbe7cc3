"""CuPy, PyTorch and JAX. These skip without a GPU, unless TAMIS_REQUIRE_GPU is set."""

import os

import ml_dtypes
import numpy as np
import pytest
import tamis
from conftest import needs
from region_functions import FUNCTIONS as ON_REGIONS

FILTERS = [
    lambda a, **o: tamis.median(a, 5, **o),
    lambda a, **o: tamis.top_hat(a, tamis.disk(4), **o),
    lambda a, **o: tamis.convolve(a, [[1, 2, 3], [4, 5, -6]], divisor=9, dtype="int16", **o),
    lambda a, **o: tamis.erode(a > 20, 3, **o),
    lambda a, **o: tamis.distance_transform(a, sites=(0, 3), **o),
    lambda a, **o: tamis.count_in_range(a, 0, 99, **o),
    lambda a, **o: tamis.erode(a, heights=[[0.0, 2.0, 1.0]], **o),
    lambda a, **o: tamis.gradient(a, ("y", "x"), kernel="scharr", **o)[1],
    lambda a, **o: tamis.gradient(a, norm="l1", steepest_channel=True, dtype="int16", **o),
    lambda a, **o: tamis.canny(a, 100, 300, **o),
    lambda a, **o: tamis.local_threshold(a, 9, offset=2, **o),
    lambda a, **o: tamis.pyramid_down(a, **o),
    lambda a, **o: tamis.pyramid_up(a, **o),
    lambda a, **o: tamis.subtract(a, a[0], dtype="int16"),
    lambda a, **o: tamis.subtract(a[0, 0, :, :1], a[0, 0, 0]),
    lambda a, **o: tamis.scale(a, 0.3, 7, skip_alpha=True, **o),
    lambda a, **o: tamis.scale(a[0, 0, 0], 0.3, dtype="float32"),
    lambda a, **o: tamis.where(a[:, :1] > 99, a, 7, **o),
]

FLOAT_SUMS = [
    lambda a: tamis.gaussian(a, 2, order=(1, 0)),
    lambda a: tamis.gaussian_laplace(a, 2),
    lambda a: tamis.difference_of_gaussians(a, 1, 3),
    lambda a: tamis.unsharp(a, 2, amount=1.5),
    lambda a: tamis.bilateral(a, tamis.disk(3), 2, 0.5),
    lambda a: tamis.guided(a, 9, 0.5, guide=a * a),
    lambda a: tamis.wiener(a, 5, 0.5),
    lambda a: tamis.harris(a, scale=1e-5),
    lambda a: tamis.gradient(a, ("angle", "magnitude"), spacing=2)[1],
]


@pytest.mark.parametrize("function", FLOAT_SUMS)
def test_float_sums_are_close_to_the_cpus(noise, function):
    cupy, torch = needs("cupy"), needs("torch")
    image = noise((70, 90), np.float32)
    for got in (function(cupy.asarray(image)).get(), function(torch.from_numpy(image).cuda()).cpu().numpy()):
        np.testing.assert_allclose(got, function(image), rtol=0, atol=1e-4, strict=True)


def test_images_of_one_call_are_of_one_kind_and_device():
    cupy, torch = needs("cupy"), needs("torch")
    with pytest.raises(TypeError, match="a is a cupy array but b is a numpy array"):
        tamis.subtract(cupy.ones(3), np.ones(3))
    with pytest.raises(ValueError, match="same device"):
        tamis.subtract(torch.ones(3, device="cuda"), torch.ones(3))


@pytest.mark.parametrize("function", FILTERS)
def test_each_library_gets_its_own_kind(noise, function):
    cupy, torch = needs("cupy"), needs("torch")
    image = noise((2, 3, 70, 90))
    want = function(image, channel_axis=1)
    for array in (cupy.asarray(image), cupy.asfortranarray(cupy.asarray(image))):
        got = function(array, channel_axis=1)
        assert isinstance(got, cupy.ndarray)
        np.testing.assert_array_equal(got.get(), want, strict=True)
    tensor = torch.from_numpy(image)
    for array in (tensor, tensor.cuda(), tensor.cuda().contiguous(memory_format=torch.channels_last)):
        got = function(array, channel_axis=1)
        assert got.device == array.device
        np.testing.assert_array_equal(got.cpu().numpy(), want, strict=True)


VOLUME_FILTERS = [
    lambda a, like: tamis.median(a, (3, 1, 5), border=("wrap", "mirror", "constant")),
    lambda a, like: tamis.top_hat(a, like(tamis.ellipsoid((1, 2, 3)))),
    lambda a, like: tamis.convolve(a, like(np.arange(24).reshape(2, 3, 4)), divisor=99, dtype="int16"),
    lambda a, like: tamis.gradient(a, ("x", "z"), axes=(0, 1, 2))[1],
    lambda a, like: tamis.count_in_range(a, 0, 99, axes=(0, 1, 2)),
    lambda a, like: tamis.distance_transform(a // 128, spacing=(3, 1, 2), by_value=True),
    lambda a, like: tamis.distance_transform(a, sites=255, spacing=(3, 1, 2), return_nearest=True)[1],
]


@pytest.mark.parametrize("function", VOLUME_FILTERS)
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_volumes(noise, function, order):
    cupy, torch = needs("cupy"), needs("torch")
    volume = noise((20, 30, 40)) % 255
    volume[3, 4, 5] = 255  # With one site, no two are equally near.
    want = function(volume.transpose(order), np.asarray)
    got = function(cupy.asarray(volume).transpose(order), cupy.asarray)
    np.testing.assert_array_equal(got.get(), want, strict=True)
    got = function(torch.from_numpy(volume).cuda().permute(order), lambda cells: torch.from_numpy(cells).cuda())
    assert got.is_cuda
    np.testing.assert_array_equal(got.cpu().numpy(), want, strict=True)


ACROSS_TILES = [
    lambda a: tamis.median(a, (3, 3, 3), border="reflect"),
    lambda a: tamis.median(a, (5, 5, 5), border="constant"),
    lambda a: tamis.percentile(a, 30, tamis.ball(2)),
    lambda a: tamis.top_hat(a, tamis.ellipsoid((2, 5, 3))),
    lambda a: tamis.dilate(a > 50, tamis.ball(3)),
    lambda a: tamis.correlate(a, np.arange(45).reshape(3, 5, 3), dtype="float32"),
    lambda a: tamis.box_sum(a, (3, 5, 5), border="wrap", dtype="int32"),
    lambda a: tamis.box_sum(a, (9, 7, 9), border=("mirror", "constant", "wrap"), dtype="int32"),
    lambda a: tamis.box_sum(a, (17, 16, 17), dtype="int32"),
    lambda a: tamis.distance_transform(tamis.maximum(a, (1, 1, 2)), axes=(0, 1, 2)),
    lambda a: tamis.distance_transform(tamis.minimum(a, (1, 2, 2)) > 90, spacing=(3, 1, 2), signed=True),
    lambda a: tamis.distance_transform(tamis.maximum(a, (3, 3, 9)) % 3, axes=(0, 1, 2), by_value=True),
    *(lambda a, n=n: tamis.label(a > 60, connectivity=n, axes=(0, 1, 2))[0] for n in (1, 2, 3)),
    *(lambda a, n=n: tamis.label(a // 50, connectivity=n, by_value=True, axes=(1, 2))[0] for n in (1, 2)),
]


@pytest.mark.parametrize("function", ACROSS_TILES)
@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32, np.float64])
def test_volumes_of_many_tiles(noise, function, dtype):
    volume = (noise((45, 140, 610)) % 100).astype(dtype)
    np.testing.assert_array_equal(function(needs("cupy").asarray(volume)).get(), function(volume), strict=True)


@pytest.fixture
def roomy_cupy():
    cupy = needs("cupy")
    if cupy.cuda.Device().mem_info[0] < 24 << 30:
        pytest.skip("there are not 24 GiB free on the GPU")
    yield cupy
    cupy.get_default_memory_pool().free_all_blocks()


def test_labels_of_over_2_to_the_31_voxels(roomy_cupy):
    mask = roomy_cupy.zeros((2049, 1024, 1024), np.uint8)
    mask[0, 0, 0] = mask[-1, -1, -2:] = 1
    labels, count = tamis.label(mask, dtype="uint8", axes=(0, 1, 2))
    assert count == 2 and tamis.measure(labels, axes=(0, 1, 2))["area"].tolist() == [1, 2]


@pytest.mark.parametrize(
    "function",
    [
        lambda a: tamis.median(a, (3, 3, 3), border="wrap"),
        lambda a: tamis.percentile(a, 30, tamis.ball(1), border="wrap"),
        lambda a: tamis.erode(a, tamis.ball(2), border="wrap"),
        lambda a: tamis.minimum(a, (3, 3, 3), border="wrap"),
        lambda a: tamis.box(a, (5, 5, 5), border="wrap"),
        lambda a: tamis.correlate(a, np.arange(27).reshape(3, 3, 3), divisor=351, border="wrap"),
        lambda a: tamis.distance_transform(a, sites=(0, 20), axes=(0, 1, 2), dtype="uint8"),
    ],
)
def test_a_volume_of_over_2_to_the_32_voxels(roomy_cupy, noise, function):
    """It repeats a small one, and so must the result, away from its faces."""
    cupy, cell = roomy_cupy, noise((11, 64, 64))
    got = function(cupy.tile(cupy.asarray(cell), (100, 32, 32)))
    want = cupy.tile(cupy.asarray(function(np.tile(cell, (3, 3, 3)))[11:22, 64:128, 64:128]), (1, 30, 30))
    assert all((got[z : z + 11, 64:-64, 64:-64] == want).all() for z in range(11, 1089, 11))


def measurements(labels, **options):
    return tamis.measure(labels, labels * 3, percentiles=50, **options).values()


@pytest.mark.parametrize("function", [*ON_REGIONS.values(), measurements])
@pytest.mark.parametrize("axes", [(2, 1), (0, 1, 2)])
def test_regions(noise, function, axes):
    cupy, torch = needs("cupy"), needs("torch")
    image = noise((9, 40, 70)) % 5
    results = (function(each, axes=axes) for each in (image, cupy.asarray(image), torch.from_numpy(image).cuda()))
    for want, array, tensor in zip(*results, strict=True):
        assert tensor.is_cuda
        np.testing.assert_array_equal(array.get(), want, strict=True)
        np.testing.assert_array_equal(tensor.cpu().numpy(), want, strict=True)


def test_too_many_labels():
    dots = needs("cupy").zeros((32, 32), bool)
    dots[::2, ::2] = True
    with pytest.raises(TypeError, match="256 labels"):
        tamis.label(dots, dtype=np.uint8)
    with pytest.raises(TypeError, match="256 labels"):
        tamis.watershed(dots, dots, dtype=np.uint8)
    labels, count = tamis.label(dots, dtype=np.uint8, max_labels=255)
    assert labels[30, 30] == 255 and count == 256


EXACT_ON_ANY_DTYPE = [
    tamis.median,
    lambda a: tamis.median(a.T, 2),
    lambda a: tamis.top_hat(a, tamis.disk(4)),
    lambda a: tamis.distance_transform(a, sites=(1, np.inf)),
    lambda a: tamis.count_in_range(a, 1, np.inf),
    lambda a: tamis.subtract(a, a[0]),
    lambda a: tamis.where(a, a[0], a),
    *(lambda a, name=name: tamis.scale(a, dtype=name) for name in ("bool", "uint32", "int64", "uint64")),
]
EXACT_ON_INTEGERS = [tamis.box_sum, tamis.sobel, lambda a: tamis.box(a, 5, dtype="int64")]


def bytes_of(tensor):
    return tensor.cpu().contiguous().reshape(-1).view(needs("torch").uint8).numpy().tobytes()


@pytest.mark.parametrize("dtype", ["bool", "uint32", "int64", "uint64"])
@pytest.mark.parametrize("function", EXACT_ON_ANY_DTYPE + EXACT_ON_INTEGERS)
def test_wide_integers_and_bools(noise, dtype, function):
    cupy, torch = needs("cupy"), needs("torch")
    # Any bytes: integers of every size, and bools that are not 0 or 1.
    image = (noise((70, 90 * np.dtype(dtype).itemsize)) & (0x82 if dtype == "bool" else 0xFF)).view(dtype)
    want = function(image)
    on_gpu = cupy.asarray(image.view(np.uint8))
    np.testing.assert_array_equal(function(on_gpu.view(dtype)).get(), want, strict=True)
    for device in ("cpu", "cuda"):
        tensor = torch.from_numpy(image.view(np.uint8)).to(device).view(getattr(torch, dtype))
        np.testing.assert_array_equal(function(tensor).cpu().numpy(), want, strict=True)


@pytest.mark.parametrize("function", EXACT_ON_ANY_DTYPE)
def test_bfloat16(noise, function):
    torch = needs("torch")
    image = noise((70, 90), np.float32)
    want = function(image.astype(ml_dtypes.bfloat16))
    for device in ("cpu", "cuda"):
        got = function(torch.from_numpy(image).to(device, torch.bfloat16))
        assert str(got.dtype) == f"torch.{want.dtype}" and bytes_of(got) == want.tobytes()


@pytest.mark.parametrize("dtype", [bool, np.uint32, ml_dtypes.bfloat16])
def test_jax_dtypes(noise, dtype):
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax = needs("jax")
    image = (noise((30, 40)) % 3).astype(dtype)
    for device in (jax.devices("cpu")[0], jax.devices()[0]):
        got = tamis.median(jax.device_put(image, device))
        assert isinstance(got, jax.Array)
        np.testing.assert_array_equal(np.asarray(got), tamis.median(image), strict=True)


def test_out_may_overlap_other_images_of_the_batch(noise):
    cupy, torch = needs("cupy"), needs("torch")
    image = noise((4, 3, 30, 40))
    want = tamis.median(image, channel_axis=1)
    array, tensor = cupy.asarray(image), torch.from_numpy(image).cuda()
    np.testing.assert_array_equal(tamis.median(array, channel_axis=1, out=array[::-1]).get(), want)
    np.testing.assert_array_equal(tamis.median(tensor[:3, :2], channel_axis=1, out=tensor[1:, :2]).cpu(), want[:3, :2])


@pytest.mark.parametrize("function", FILTERS)
def test_a_cupy_array_on_a_gpu_that_is_not_current(noise, function):
    if len(tamis.gpus()) < 2:
        pytest.skip("there are not two GPUs")
    cupy, image = needs("cupy"), noise((2, 3, 70, 90))
    with cupy.cuda.Device(1):
        array = cupy.asarray(image, order="F")
    with cupy.cuda.Device(0):
        got = function(array, channel_axis=1)
        assert (got.device.id, cupy.cuda.Device().id) == (1, 0)
    np.testing.assert_array_equal(got.get(), function(image, channel_axis=1), strict=True)


def test_jax(noise):
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax = needs("jax")
    image = noise((30, 3, 40))
    for axes in ((1, 2), (2, 0)):
        got = tamis.median(jax.numpy.asarray(image), 3, axes=axes)
        assert isinstance(got, jax.Array)
        np.testing.assert_array_equal(got, tamis.median(image, 3, axes=axes))
    for function in (
        lambda a: tamis.subtract(a, a[0]),
        lambda a: tamis.scale(a[0, 0], 0.5),
        lambda a: tamis.gradient(a, ("x", "y"), channel_axis=1)[1],
        lambda a: tamis.median(a, channel_axis=1, skip_alpha=True),
    ):
        np.testing.assert_array_equal(function(jax.numpy.asarray(image)), function(image))


def test_layouts_outputs_and_weights_on_the_gpu(noise):
    torch = needs("torch")
    image, weights = noise((2, 3, 40, 50)), np.arange(49).reshape(7, 7) % 5
    tensor = torch.from_numpy(image).cuda().contiguous(memory_format=torch.channels_last)
    got = tamis.correlate(tensor, torch.from_numpy(weights).cuda(), divisor=100, channel_axis=1)
    assert got.is_contiguous(memory_format=torch.channels_last)
    np.testing.assert_array_equal(got.cpu(), tamis.correlate(image, weights, divisor=100, channel_axis=1))

    before = torch.cuda.memory_allocated()
    assert tamis.median(tensor, 3, channel_axis=1, out=got) is got and torch.cuda.memory_allocated() == before
    nearest = tamis.distance_transform(tensor[0, 0], sites=(0, 9), return_nearest=True)[1]
    assert torch.cuda.memory_allocated() > before
    assert (tensor[0, 0][nearest[..., 0], nearest[..., 1]] <= 9).all()
    with pytest.raises(ValueError, match="device"):
        tamis.median(tensor, 3, channel_axis=1, out=got.cpu())
    with pytest.raises(ValueError, match="detach"):
        tamis.median(torch.ones(4, 4, requires_grad=True))


def test_the_current_stream_is_used():
    cupy, torch = needs("cupy"), needs("torch")
    tensor = torch.zeros(512, 512, device="cuda")
    torch.cuda.synchronize()
    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        torch.cuda._sleep(200_000_000)
        assert (tamis.median(tensor.fill_(5)) == 5).all()

    array = cupy.zeros((512, 512), np.float32)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream, torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
        torch.cuda._sleep(200_000_000)
        array.fill(5)
        assert (tamis.median(array) == 5).all()


def test_graph_capture():
    cupy, torch = needs("cupy"), needs("torch")

    def work(image):
        return tamis.distance_transform(tamis.open(tamis.median(image, 15), tamis.disk(5)), sites=8)

    tensor = torch.full((64, 64), 3.0, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = work(tensor)
    tensor.fill_(8)
    graph.replay()
    assert (result == 0).all()

    array = cupy.full((64, 64), 3, np.float32)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        assert cupy.isinf(work(array)).all()
        stream.begin_capture()
        result = work(array)
        graph = stream.end_capture()
        array.fill(8)
        graph.launch()
        assert (result == 0).all()


def test_a_forked_data_loader_after_cuda_has_started(noise):
    torch = needs("torch")
    images = torch.from_numpy(noise((4, 300, 300)))
    want = tamis.median(images.cuda(), 5, axes=(1, 2)).cpu()
    loader = torch.utils.data.DataLoader(
        images,
        num_workers=2,
        collate_fn=lambda batch: tamis.median(batch[0], 5),
        multiprocessing_context="fork",
        timeout=60,
    )
    assert torch.equal(torch.stack(list(loader)), want)
