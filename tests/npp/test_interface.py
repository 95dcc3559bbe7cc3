"""The headers, the exported names, the ways in and the recorded calls."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

OURS = Path(__file__).parents[2] / "npp/include"
C = ["cc", "-x", "c", "-std=c99"]
CXX = ["c++", "-x", "c++", "-std=c++11"]


def compile_text(compiler, text, folders, action="-fsyntax-only"):
    flags = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", action, *(f"-I{folder}" for folder in folders)]
    result = subprocess.run([*compiler, *flags, "-"], input=text, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr[:2000]
    return result.stdout


def declared(header, folders):
    text = compile_text([*C, "-P"], f"#include <{header}>", folders, "-E")
    return set(re.findall(r"\b((?:npp|tamisNpp)\w+) ?\(", text))


@pytest.fixture
def nvidia():
    """The compiler flags that find NVIDIA's headers."""
    folders = [folder for folder in os.environ.get("TAMIS_NPP_INCLUDE", "").split(":") if folder]
    if not folders:
        pytest.skip("NVIDIA's NPP was not found")
    return [flag for folder in folders for flag in ("-isystem", folder)]


@pytest.fixture
def library(build_dir):
    return build_dir / "lib/libtamis_npp.so"


@pytest.fixture
def preloading(library):
    """An environment in which an ordinary program can load the library, even if that is sanitized."""
    runtime = re.findall(r"=> (\S*libasan\S*)", subprocess.check_output(["ldd", library], text=True))
    runtime += (
        re.findall(r"=> (\S*libstdc\S*)", subprocess.check_output(["ldd", library], text=True)) if runtime else []
    )
    return os.environ | {"LD_PRELOAD": " ".join([*runtime, str(library)]), "ASAN_OPTIONS": "detect_leaks=0"}


@pytest.mark.parametrize("compiler", [C, CXX], ids=["c", "c++"])
def test_each_header_name_declares_everything(build_dir, compiler):
    folder = build_dir / "include/tamis_npp"
    use = "int main(void) { NppiSize s = {1, 1}; int n; nppSetStream(0); return nppiMorphGetBufferSize_8u_C1R(s, &n); }"
    # The rest are the same one line as nppi.h.
    headers = {path.read_text(): path.name for path in folder.iterdir()}
    for header in [*headers.values(), "../tamis_npp.h"]:
        compile_text(compiler, f"#include <{header}>\n{use}\n", [folder])


def test_we_have_each_of_nvidias_header_names_and_bring_in_the_runtime(build_dir, nvidia):
    folder = build_dir / "include/tamis_npp"
    assert {path.name for path in Path(nvidia[1]).glob("npp*.h")} <= {path.name for path in folder.iterdir()}
    compile_text(C + nvidia, "#include <nppcore.h>\nint main(void) { return cudaDeviceSynchronize(); }\n", [folder])


def test_exports_are_what_the_headers_declare_and_have_no_version(library):
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    assert {line.split()[-1] for line in symbols.splitlines()} == declared("npp.h", [OURS / "tamis_npp"])


def test_our_declarations_are_nvidias(nvidia):
    names = declared("npp.h", [OURS / "tamis_npp"])
    removed = {name.removesuffix("_Ctx") for name in names if name.endswith("_Ctx")}
    removed |= {"nppSetStream", "nppGetStream", "nppGetStreamContext", "tamisNppLastMessage"}
    # Each name must be declared already, and in C a second declaration must agree with the first.
    uses = "".join(f"(void){name};" for name in names - removed)
    again = """
        TAMIS_NPP_FUNCTIONS(TAMIS_NPP_DECLARE_CTX)
        TAMIS_NPP_STREAMLESS_FUNCTIONS(TAMIS_NPP_DECLARE)
        TAMIS_NPP_ALLOCATORS(TAMIS_NPP_DECLARE_ALLOCATOR)
    """
    text = f"#include <npp.h>\nvoid use(void) {{ {uses} }}\n#include <tamis_npp.h>\n{again}"
    compile_text([*C, *nvidia, "-Wno-array-parameter"], text, [OURS])


def test_our_constants_and_layouts_are_nvidias(nvidia, tmp_path):
    text = (OURS / "tamis_npp/nppdefs.h").read_text()
    facts = re.findall(r"(\w+) = -?\d", text) + re.findall(r"#define (NPP_M\w+)", text)
    for body, name in re.findall(r"typedef struct \{(.*?)\} (\w+);", text, re.DOTALL):
        facts += [f"sizeof({name})", *(f"offsetof({name}, {field})" for field in re.findall(r"(\w+)[,;]", body))]
    facts = [fact for fact in facts if not re.search("hWorkspace|MIRROR_REFL", fact)]  # These are from NPP 13.2.
    assert len(facts) > 130
    prints = "".join(f'printf("{fact} %g\\n", (double){fact});' for fact in facts)
    program = f"#include <npp.h>\n#include <stddef.h>\n#include <stdio.h>\nint main(void) {{ {prints} }}\n"

    def values(compiler, folders):
        compile_text(compiler, program, folders, f"-o{tmp_path}/facts")
        return subprocess.check_output([tmp_path / "facts"], text=True).splitlines()

    assert values(C, [OURS / "tamis_npp"]) == values(C + nvidia, [])


@pytest.mark.parametrize("way", ["own_headers", "linked_statically", "beside_nvidia", "unchanged"])
def test_ways_in(build_dir, preloading, way):
    program = build_dir / f"bin/tamis_npp_{way}"
    if not program.exists() and way in ("beside_nvidia", "unchanged"):
        pytest.skip("NVIDIA's NPP was not found")
    environment = (preloading if way == "unchanged" else os.environ) | {"TAMIS_NPP_LOG": "2"}
    result = subprocess.run([program], env=environment, capture_output=True, text=True, check=True)
    assert result.stdout == "status 0: 0 1 2 3 0\n"
    assert "serving nppiFilterBorder_32f_C1R" in result.stderr


@pytest.mark.parametrize(("level", "lines"), [("", 2), ("0", 0)])
def test_each_message_is_written_once(preloading, level, lines):
    script = "import ctypes\nfor t in ['8u', '16u'] * 3: ctypes.CDLL(None)[f'nppiMalloc_{t}_C1'](1, 1, None)"
    environment = preloading | {"TAMIS_NPP_LOG": level}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert result.stderr.count("pStepBytes is null\n") == lines


def make_nppc(folder, version):
    """A library that passes for NVIDIA's libnppc of this version."""
    text = f"""
        const int* nppGetLibVersion(void) {{ static const int version[] = {{{version}}}; return version; }}
        long stream;
        int nppSetStream(long chosen) {{ stream = chosen; return 0; }}
    """
    soname = f"libnppc.so.{version[:2]}"
    compile_text([*C, "-shared", "-fPIC", f"-Wl,-soname,{soname}"], text, [], f"-o{folder / soname}")
    return folder / soname


@pytest.mark.parametrize(("version", "width"), [("12, 2, 1", 4), ("12, 2, 5", 8)])
def test_under_an_older_npp_sizes_and_streams_follow_it(preloading, tmp_path, version, width):
    script = f"""if True:
        from ctypes import *
        npp, size = CDLL(None), (c_int * 2)(-1, -1)
        npp.nppSetStream(c_long(0))
        older = CDLL("{make_nppc(tmp_path, version)}")
        npp.nppiCountInRangeGetBufferHostSize_8u_C1R(c_int64(0), size)
        npp.nppSetStream(c_long(77))
        print(4 if size[1] == -1 else 8, size[0] > 0, c_long.in_dll(older, "stream").value)
    """
    assert subprocess.check_output([sys.executable, "-c", script], env=preloading, text=True) == f"{width} True 77\n"


@pytest.mark.parametrize("linking", ["--as-needed", "--no-as-needed"])
@pytest.mark.parametrize(
    ("header", "version", "answers"),
    [
        (None, "12, 2, 1", "4 -14 -9999"),
        (None, "13, 1, 2", "8 -14 -9999"),
        (None, "13, 2, 0", "8 -16 -14"),
        ("12, 2, 1", "13, 2, 0", "4 -14 -9999"),
        ("13, 2, 0", "12, 2, 1", "8 -16 -14"),
    ],
)
def test_sizes_and_statuses_are_those_of_the_callers_release(
    library, preloading, tmp_path, linking, header, version, answers
):
    # `header` stands for what tamis_npp.h tells the library.
    program = f"""
        #include <stdio.h>
        {f"int tamisNppHeaderVersion[] = {{{header}}};" if header else ""}
        typedef struct {{ int a, b; }} Pair;
        int nppiCountInRangeGetBufferHostSize_8u_C1R(Pair, int*);
        int nppiErode3x3Border_8u_C1R(char*, int, Pair, Pair, char*, int, Pair, int);
        int main(void) {{
            int size[2] = {{-1, -1}};
            char row[2] = {{0}};
            const Pair roi = {{2, 1}}, origin = {{0, 0}};
            nppiCountInRangeGetBufferHostSize_8u_C1R(roi, size);
            printf("%d %d", size[1] == -1 ? 4 : 8, nppiErode3x3Border_8u_C1R(row, 1, roi, origin, row, 2, roi, 2));
            printf(" %d", nppiErode3x3Border_8u_C1R(row, 2, roi, origin, row, 2, roi, 9));
        }}
    """
    (tmp_path / "app.c").write_text(program)
    flags = [f"-Wl,{linking},--allow-shlib-undefined,-rpath,{tmp_path}:{library.parent}", "-o", tmp_path / "app"]
    subprocess.run(["cc", *flags, tmp_path / "app.c", library, make_nppc(tmp_path, version)], check=True)
    environment = preloading | {"LD_LIBRARY_PATH": ""}
    assert subprocess.check_output([tmp_path / "app"], env=environment, text=True) == answers


def test_our_headers_keep_their_statuses_beside_a_later_npp(build_dir, library, preloading, tmp_path):
    program = """
        #include <npp.h>
        #ifndef NV_NPPIDEFS_H
        #error "NVIDIA's samples look for this"
        #endif
        int main() {
            NppStreamContext context;
            context.hStream = 0;
            context.hWorkspace = 0;
            Npp8u row[2] = {};
            return nppiErode3x3Border_8u_C1R_Ctx(row, 1, {2, 1}, {0, 0}, row, 2, {2, 1}, NPP_BORDER_MIRROR_REFL,
                                                 context) != NPP_STEP_ERROR;
        }
    """
    libraries = [library, make_nppc(tmp_path, "13, 2, 0")]
    linking = [f"-Wl,--no-as-needed,--allow-shlib-undefined,-rpath,{tmp_path}:{library.parent}", *libraries]
    compiler = [CXX[0], *linking, *CXX[1:], "-fvisibility=hidden"]
    compile_text(compiler, program, [build_dir / "include/tamis_npp"], f"-o{tmp_path}/app")
    subprocess.run([tmp_path / "app"], env=preloading, check=True)


def test_it_can_be_loaded_under_nvidias_names(library, preloading, tmp_path):
    for name in ("libnppc.so.13", "libnppif.so.13"):
        shutil.copy(library, tmp_path / name)
    script = f"""if True:
        from ctypes import *
        npp, filters, size = CDLL("{tmp_path}/libnppc.so.13"), CDLL("{tmp_path}/libnppif.so.13"), c_size_t()
        npp.nppGetLibVersion.restype = POINTER(c_int)
        status = filters.nppiDistanceTransformPBAGetAntialiasingBufferSize(c_int64(0), byref(size))
        print(npp.nppGetLibVersion()[0], npp.nppSetStream(None), status, size.value > 0)
    """
    assert subprocess.check_output([sys.executable, "-c", script], env=preloading, text=True) == "13 0 0 True\n"


@pytest.mark.parametrize(
    ("calls", "only"),
    [
        ("npp-recorded", ""),
        ("npp-rest", "nppiLabel|nppiCompressMarker|Canny|Bilateral|Unsharp|Wiener|Adaptive|Harris|FloodFill"),
    ],
    ids=["filters", "rest"],
)
def test_recorded_calls(library, preloading, test_data, calls, only):
    command = [sys.executable, test_data / calls / "replay.py", library, *(["--only", only] if only else [])]
    result = subprocess.run(command, env=preloading, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
