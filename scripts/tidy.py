"""tidy.py BUILD_DIR: runs clang-tidy on everything that a finished Ninja build compiled, CUDA too.

A file that has passed is not looked at again until it, one of the project's headers that it includes, or the
configuration changes.
"""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tamis-tidy"
TIDY = shutil.which("clang-tidy-22") or "clang-tidy-19"  # 22 skips system headers, and takes a third of the time.


def inputs_by_source(build: Path) -> dict[Path, list[Path]]:
    """The project's files that each source file's compilation read."""
    listing = subprocess.run(["ninja", "-C", build, "-t", "deps"], capture_output=True, text=True, check=True).stdout
    inputs = {}
    for entry in listing.split("\n\n"):
        paths = [Path(os.path.normpath(build / line.strip())) for line in entry.splitlines()[1:]]
        if paths:
            inputs[paths[0]] = sorted({path for path in paths if ROOT in path.parents and path.exists()})
    return inputs


def cuda_flags(build: Path) -> list[str]:
    """What clang needs to read the host side of a .cu file from a newer toolkit than it knows."""
    toolkit = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve().parent.parent
    stubs = build / "tidy"
    stubs.mkdir(exist_ok=True)
    (stubs / "texture_fetch_functions.h").touch()
    loads = (f"template <class T> __device__ T {name}(const T*);\n" for name in ("__ldca", "__ldcg"))
    (stubs / "intrinsics.h").write_text("".join(loads))
    return [
        *("-xcuda", "--cuda-host-only", "--cuda-gpu-arch=sm_90", "-Wno-unknown-cuda-version"),
        *(f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl", f"-isystem{stubs}"),
        *("-include", str(stubs / "intrinsics.h")),
    ]


def flags_for(source: Path, command: str, build: Path) -> list[str]:
    words = shlex.split(command.replace("-isystem ", "-isystem").replace("-isystem=", "-isystem"))
    flags = [word for word in words if word.startswith(("-I", "-isystem", "-D", "-std="))]
    if any("HWY_DISABLED_TARGETS" in flag for flag in flags):  # The SIMD targets share their source.
        flags += ["-UHWY_DISABLED_TARGETS", "-DHWY_DISABLED_TARGETS=~(HWY_AVX3|HWY_NEON|HWY_EMU128|HWY_SCALAR)"]
    return flags + cuda_flags(build) if source.suffix == ".cu" else flags


def passes(source: Path, flags: list[str], inputs: list[Path]) -> bool:
    digest = hashlib.sha256(TIDY.encode())
    for path in [ROOT / ".clang-tidy", source, *inputs]:
        digest.update(path.read_bytes())
    stamp = PASSED / digest.hexdigest()
    if stamp.exists():
        return True
    result = subprocess.run([TIDY, "--quiet", source, "--", *flags], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main(build: Path) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    inputs = inputs_by_source(build)
    commands = {
        Path(entry["file"]): entry["command"] for entry in json.loads((build / "compile_commands.json").read_text())
    }
    sources = [
        source for source in commands if ROOT in source.parents and not {build, ROOT / "build"} & set(source.parents)
    ]

    def check(source: Path) -> bool:
        if source not in inputs:
            print(f"{source} has not been built")
            return False
        return passes(source, flags_for(source, commands[source], build), inputs[source])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(check, sources)).count(False)
    print(f"clang-tidy: {failures} of {len(sources)} files have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
