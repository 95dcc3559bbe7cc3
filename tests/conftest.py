"""Fixtures for the tests that drive built programs. TAMIS_BUILD_DIR names the build; ctest sets it."""

import contextlib
import importlib
import os
import pty
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest


def needs(module):
    """An array library, for a test on a GPU. Without either it skips, unless TAMIS_REQUIRE_GPU is set."""
    if os.environ.get("TAMIS_REQUIRE_GPU"):
        return importlib.import_module(module)
    if not importlib.import_module("tamis").gpus():
        pytest.skip("there is no GPU")
    return pytest.importorskip(module)


def bytes_open_in(folder, process):
    """The size of the files, named or not, that a process has open in a folder."""
    total = 0
    for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):  # It has been closed since it was listed.
            if descriptor.readlink().is_relative_to(folder.resolve()):
                total += descriptor.stat().st_size
    return total


class Tamis:
    """The command line, run in a test's own folder."""

    def __init__(self, program):
        self.program = program

    def run(self, *arguments, **options):
        return subprocess.run([self.program, *map(str, arguments)], capture_output=True, check=False, **options)

    def __call__(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr.decode()
        return result

    def refuses(self, *arguments, **options):
        """The message of a command that must fail in one line and leave the folder as it was."""
        before = {path: path.stat().st_mtime_ns for path in Path().rglob("*")}
        result = self.run(*arguments, **options)
        message = result.stderr.decode()
        assert result.returncode in (1, 2), message
        assert message.startswith("tamis: ") and message.count("\n") == 1, message
        assert {path: path.stat().st_mtime_ns for path in Path().rglob("*")} == before
        return message

    def on_a_terminal(self, *arguments, until):
        """What a command shows on a terminal, up to the bytes `until`."""
        ours, theirs = pty.openpty()
        subprocess.run([self.program, *arguments], stderr=theirs, check=True)
        os.close(theirs)
        shown = b""
        while until not in shown:
            shown += os.read(ours, 4096)
        os.close(ours)
        return shown

    def kill_while_writing(self, *arguments):
        """Kills a command once it has written a part of its output, which is the last argument."""
        with subprocess.Popen([self.program, *arguments]) as process:
            try:
                while bytes_open_in(Path(arguments[-1]).parent, process) == 0:
                    assert process.poll() is None
                    time.sleep(0.002)
            finally:
                process.kill()

    def decode(self, path, *flags):
        self("convert", *flags, path, "decoded.npy")
        return np.load("decoded.npy")

    def filter(self, image, *steps):
        np.save("in.npy", image)
        self(*steps, "in.npy", "out.npy")
        return np.load("out.npy")


@pytest.fixture(scope="session")
def build_dir():
    return Path(os.environ["TAMIS_BUILD_DIR"]).resolve()


@pytest.fixture(scope="session")
def test_data():
    if not os.environ.get("TAMIS_TEST_DATA"):
        pytest.skip("TAMIS_TEST_DATA is not set")
    return Path(os.environ["TAMIS_TEST_DATA"]).resolve()


@pytest.fixture
def tamis(build_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Tamis(build_dir / "bin/tamis")


@pytest.fixture
def unsanitized(build_dir):
    if b"__asan_init" in (build_dir / "bin/tamis").read_bytes():
        pytest.skip("AddressSanitizer's own memory hides the program's")


@pytest.fixture
def noise():
    """Makes random samples that span a type."""
    random = np.random.default_rng(1)

    def make(shape, dtype=np.uint8):
        if np.dtype(dtype).kind == "f":
            return random.normal(size=shape).astype(dtype)
        limits = np.iinfo(dtype)
        return random.integers(max(limits.min, -(2**53)), min(limits.max, 2**53), shape, endpoint=True).astype(dtype)

    return make
