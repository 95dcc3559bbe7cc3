"""Files in and out, and what the command says."""

import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image


@pytest.fixture
def frames(tamis, noise):
    Path("frames").mkdir()
    images = [noise((9, 12)) for _ in range(5)]
    for number, image in enumerate(images):
        Image.fromarray(image).save(f"frames/{number}.png")
    return images


def test_info(tamis):
    assert [line[:3] for line in tamis("info").stdout.decode().splitlines()][:2] == ["tam", "GPU"]
    assert b"\nSIMD: " in tamis("info").stdout


def test_one_bad_file_does_not_stop_the_rest(tamis, frames):
    Path("frames/2.png").write_text("no picture")
    Path("frames/notes.txt").write_text("passed over")
    result = tamis.run("convert", "--format", "npy", "frames", "out/")
    assert result.returncode == 1
    assert b"frames/2.png: this is not PNG" in result.stderr and b"1 of 5 files failed" in result.stderr
    assert sorted(os.listdir("out")) == ["0.npy", "1.npy", "3.npy", "4.npy"]
    assert_array_equal(np.load("out/4.npy"), frames[4])


@pytest.mark.usefixtures("frames")
def test_progress_shows_only_on_a_terminal(tamis):
    assert tamis("median", "frames", "out/").stderr == b""
    assert b"#] 5/5" in tamis.on_a_terminal("median", "frames", "out/", until=b"5/5")


def test_pipes_keep_the_format(tamis, frames):
    output = tamis("median", "--window", 1, "-", "-", input=Path("frames/0.png").read_bytes()).stdout
    assert_array_equal(Image.open(io.BytesIO(output), formats=["PNG"]), frames[0])
    assert tamis("count", "--range", ":", "frames/0.png", "-").stdout == b"108\n"


@pytest.mark.usefixtures("frames")
def test_time_names_each_stage_and_only_much_work_starts_cuda(tamis):
    report = tamis("median", "then", "open", "--time", "frames/0.png", "out.png").stderr.decode()
    stages = [line.split(" ms  ")[1] for line in report.splitlines()]
    assert stages == ["decode", "1. median (cpu)", "2. open (cpu)", "encode", "from start to finish"]
    np.save("page.npy", np.zeros((1000, 1000), np.uint8))
    # Inputs that are still to come count, even if they then fail.
    others = [f"missing{number}.npy" for number in range(40)]
    heavy = ("median", "--window", 9, "--threads", 1, "--time", "page.npy")
    assert b"start CUDA" not in tamis(*heavy, "out/").stderr
    assert b"start CUDA" in tamis.run(*heavy, *others, "out/").stderr


@pytest.mark.usefixtures("frames")
def test_a_wrong_output_is_found_before_any_step_runs(tamis):
    result = tamis.run("distance", "--time", "frames", "out/")
    assert (
        b"PNG cannot hold f32" in result.stderr and b"decode" in result.stderr and b"1. distance" not in result.stderr
    )


def test_compare(tamis, frames):
    tamis("maximum", "--window", 99, "--compare", "frames/0.png", "out.png")
    assert_array_equal(Image.open("out.png"), np.hstack([frames[0], np.full_like(frames[0], frames[0].max())]))
    tamis("distance", "--sites", ":50", "--compare", "frames/0.png", "out.png")
    sheet = np.asarray(Image.open("out.png"))
    assert_array_equal(sheet[:, :12, 0], frames[0])
    assert (sheet[:, 12:].min(), sheet[:, 12:].max()) == (0, 255)


@pytest.mark.usefixtures("frames")
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "name a filter"),
        ("blur IN out.png", "no filter 'blur'"),
        ("median IN", "an input and an output"),
        ("median erode IN out.png", "put 'then' before erode"),
        ("median then", "between two filters"),
        ("median --sigma 2 IN out.png", "no flag --sigma"),
        ("gaussian IN out.png", "--sigma is required"),
        ("median --window 0 IN out.png", "--window: expected a size"),
        ("median --window 70000 IN out.png", "65535"),
        ("median --border wrap --border-value 3 IN out.png", "only --border constant"),
        ("median --region 9x9+5+5 IN out.png", "inside the image"),
        ("median --border nearest IN out.png", "use replicate for 'nearest'"),
        ("median --border grid-mirror IN out.png", "use reflect"),
        ("median --border grid-wrap IN out.png", "use wrap"),
        ("median --border grid-constant IN out.png", "use constant"),
        ("median --mode reflect IN out.png", "no flag --mode; use --border"),
        ("distance --sampling=2 IN out.tif", "use --spacing"),
        ("erode --heights 0.5 IN out.png", "put 'convert --type f32 then'"),
        ("gaussian --sigma 1 --order 0.5 IN out.tif", "--order: expected a whole number"),
        ("convolve IN out.png", "--kernel"),
        ("convolve --kernel missing.csv IN out.png", "missing.csv: cannot read"),
        ("convolve --kernel -1,0,1 --normalize IN out.png", "sum to 0"),
        ("median missing.png out.png", "missing.png: cannot read: No such file"),
        ("median IN missing/out.png", "missing/out.png: cannot write"),
        ("median IN out.gif", "add --format"),
        ("median IN frames/1.png out.png", "into a folder"),
        ("median IN frames/../frames/0.png out/", "would both become out/0.png"),
        ("distance IN out.png", "--type u8"),
        ("convert --colour rgb then distance IN out.tif", "--colour grey"),
    ],
)
def test_refusals(tamis, command, cause):
    assert cause in tamis.refuses(*command.replace("IN", "frames/0.png").split())


@pytest.mark.usefixtures("frames")
def test_cuda_is_not_silently_replaced(tamis):
    hidden = {"env": os.environ | {"CUDA_VISIBLE_DEVICES": ""}}
    assert "--device cuda" in tamis.refuses("median", "--device", "cuda", "frames/0.png", "out.png", **hidden)
    tamis("median", "--device", "auto", "frames/0.png", "out.png", **hidden)


@pytest.mark.usefixtures("frames")
def test_demo(build_dir):
    script = Path(__file__).parents[2] / "scripts/demo"
    environment = os.environ | {"TAMIS_BUILD_DIR": str(build_dir), "TAMIS_DEMO_DIR": "demo"}
    assert subprocess.check_output([script, "frames/0.png"], env=environment).count(b" ms\n") == 5
    assert Image.open("demo/demo.png").size == (3 * 12, 2 * 9)
