"""Named results, and files as a step's further inputs."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import ndimage


def test_a_chain_branches_and_joins(tamis, noise):
    image = noise((11, 13))
    chain = (
        "median --window 5 --as sky then subtract --from input --minus sky --type i16 --as stars "
        "then maximum --from input then where --range 240: --if-true stars --if-false sky"
    )
    sky = ndimage.median_filter(image, 5, mode="nearest").astype(np.int16)
    want = np.where(ndimage.maximum_filter(image, 3) >= 240, image - sky, sky)
    assert_array_equal(tamis.filter(image, *chain.split()), want, strict=True)


def test_a_gradient_gives_several_results(tamis, noise):
    image = noise((11, 13))
    x, y = (ndimage.sobel(image.astype(np.int16), axis, mode="nearest") for axis in (1, 0))
    step = "gradient --measure y,angle,x --as dy,unused,dx"
    for chain, want in [(step, y), (f"{step} then subtract --minus dx", y - x), (f"{step} then scale --from dx", x)]:
        assert_array_equal(tamis.filter(image, *chain.split()), want, strict=True)


def test_one_page_goes_with_a_stack(tamis, noise):
    stack, frame = noise((3, 5, 6, 2)), noise((5, 6, 2))
    np.save("frame.npy", frame)
    np.save("stack.npy", stack)
    subtract = ("subtract", "--type", "i16", "--minus")
    assert_array_equal(tamis.filter(stack, *subtract, "frame.npy"), stack.astype(int) - frame)
    assert_array_equal(tamis.filter(frame, *subtract, "stack.npy"), frame.astype(int) - stack)
    assert_array_equal(tamis.filter(stack, *subtract, "frame.npy", "--page", 2), stack[2].astype(int) - frame)
    assert_array_equal(tamis.filter(stack[::-1], *subtract, "stack.npy", "--page", 2), stack[0].astype(int) - stack[2])


def test_a_file_serves_every_input_and_alpha_is_kept(tamis, noise):
    mask, images = noise((5, 6)) // 128, [noise((5, 6, 4)) for _ in range(4)]
    Image.fromarray(mask).save("mask.png")
    Path("frames").mkdir()
    for number, image in enumerate(images):
        Image.fromarray(image).save(f"frames/{number}.png")
    tamis("where", "--from", "mask.png", "--if-true", 9, "--if-false", "input", "frames", "out/")
    for number, image in enumerate(images):
        image[mask != 0, :3] = 9
        assert_array_equal(Image.open(f"out/{number}.png"), image)


@pytest.mark.usefixtures("unsanitized")
def test_a_result_is_freed_after_its_last_use(tamis):
    image = np.zeros((2048, 2048), np.float64)
    np.save("in.npy", image)

    def peak_bytes(steps):
        chain = "scale --as s0" + "".join(f" then subtract --minus s{i} --as s{i + 1}" for i in range(steps))
        process = subprocess.Popen([tamis.program, *chain.split(), "--device", "cpu", "in.npy", "out.npy"])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        assert status == 0
        return usage.ru_maxrss * 1024

    assert peak_bytes(40) < peak_bytes(2) + 2 * image.nbytes


@pytest.mark.parametrize(
    ("chain", "cause"),
    [
        ("median --as a then subtract --minus b", "subtract: nothing is named 'b'; the names so far are a, input"),
        ("subtract --minus a then median --as a", "'a' is used before median makes it"),
        ("median --from a --as a", "'a' is used before median makes it"),
        ("median --as a then box --as a", "'a' is already taken"),
        ("median --as input", "'input' is already taken"),
        ("median --as a.png", "cannot be a name"),
        ("median --as inf", "cannot be a name"),
        ("median --as a,b", "--as takes one name"),
        ("median then box --from input", "leaves the result of median unused"),
        ("gradient --measure x,y", "needs --as with 2 names"),
        ("gradient --measure x,x --as a,b", "at most once"),
        ("subtract --minus 3", "use scale --offset"),
    ],
)
def test_a_wrong_name_is_found_before_any_file_is_read(tamis, chain, cause):
    arguments = (*chain.split(), "missing.png", "out.png")
    assert cause in tamis.refuses(*arguments)
    assert tamis.run(*arguments).returncode == 2


@pytest.mark.parametrize(
    ("chain", "cause"),
    [
        ("subtract --minus missing.png", "missing.png: cannot read"),
        ("subtract --minus small.npy", "3x2"),
        ("box --region 3x2+0+0 then subtract --minus input", "3x2"),
        ("convert --colour rgb then subtract --minus input", "channels"),
        ("where --if-true 1 --if-false three.npy", "three.npy has 3 pages; it must have 2"),
    ],
)
def test_a_mismatch_is_found_before_any_step_runs(tamis, chain, cause):
    for name, shape in [("in", (2, 5, 6, 1)), ("small", (2, 3)), ("three", (3, 5, 6, 1))]:
        np.save(name, np.zeros(shape, np.uint8))
    assert cause in tamis.refuses("median", "then", *chain.split(), "in.npy", "out.npy")
    if "missing" not in chain:
        report = tamis.run("median", "then", *chain.split(), "--time", "in.npy", "missing.npy", "out/").stderr.decode()
        assert "decode" in report and "1. median" not in report
