"""The C library with other compilers, on ARM64, and from C# and Dart. Only `make test-native` runs these."""

# ruff: noqa: F401, F811 (pytest collects the imported tests, and finds the imported fixtures)

import shutil
import subprocess

import pytest

from tests.native.driver import DRIVER, SANITIZERS, STRICT, build
from tests.native.test_library import (
    BOARD,
    TRAY,
    TestAdvice,
    TestGameFiles,
    TestPositions,
    driver,
    expected_line,
    fit,
    folder,
    previewed,
)

pytestmark = pytest.mark.timeout(3600)  # An emulated or unoptimised build can take minutes over one test.

# None is told how to round floats, since a game's own build would not tell it either.
BUILDS = {
    "sanitized": (["cc", "-O1", *STRICT, *SANITIZERS], []),
    "arm64-gcc": (["aarch64-linux-gnu-gcc", "-O2", "-static", *STRICT], ["qemu-aarch64"]),
    "arm64-clang": (["clang", "--target=aarch64-linux-gnu", "-O2", "-static", *STRICT], ["qemu-aarch64"]),
    "no-vectors": (["tcc", "-Wall", "-Werror"], []),
}


@pytest.fixture(scope="module", params=BUILDS)
def command(request, folder):
    compiler, emulator = BUILDS[request.param]
    build(folder, *compiler, "-I.", "-o", request.param, DRIVER, "blockenv.c", "core.c", "-lm")
    return [*emulator, folder / request.param]


def cmake(source, *options):
    """Unoptimised, which is how a game's debug build has it."""
    build(
        source,
        "cmake",
        "-B",
        "build",
        "-DCMAKE_BUILD_TYPE=Debug",
        f"-DCMAKE_C_FLAGS={' '.join(STRICT)}",
        *options,
    )
    build(source, "cmake", "--build", "build")


@pytest.fixture(scope="module")
def shared(folder):
    cmake(folder, "-DBUILD_SHARED_LIBS=ON")
    return shutil.copy(folder / "build/libblockenv.so", folder)


def assert_prints_pythons_hint(folder, *program):
    def run(*words):
        return subprocess.run([*program, *words], cwd=folder, capture_output=True, text=True)

    done = run("mine.blockenv", BOARD, TRAY)
    assert (done.returncode, done.stdout) == (0, expected_line(folder)), done.stderr
    assert run("mine.blockenv", "/".join(["#.#.#.#.", ".#.#.#.#"] * 4), "##").stdout == "No piece fits\n"
    assert "slot 0 of the tray is no picture" in run("mine.blockenv", BOARD, "L").stderr
    assert "not the contents of a .blockenv file" in run("Makefile", BOARD, TRAY).stderr


def test_a_cpp_game_links_the_static_library_with_cmake(folder):
    shutil.copy(folder / "examples/hint.c", folder.parent / "game.cpp")
    lines = ["cmake_minimum_required(VERSION 3.13)", "project(game CXX)", "add_subdirectory(native)"]
    lines += ["add_executable(game game.cpp)", "target_link_libraries(game PRIVATE blockenv)"]
    (folder.parent / "CMakeLists.txt").write_text("\n".join(lines))
    cmake(folder.parent)
    assert (folder.parent / "build/native/libblockenv.a").is_file()
    assert_prints_pythons_hint(folder, folder.parent / "build/game")


def test_the_shared_library_exports_only_its_header(shared):
    listed = subprocess.check_output(
        ["nm", "--dynamic", "--defined-only", "--just-symbols", shared], text=True
    )
    assert listed.split() == ["blockenv_advise", "blockenv_close", "blockenv_open", "blockenv_try_open"]


def test_the_csharp_example_prints_pythons_hint(folder, shared):
    build(folder, "dotnet", "build", "examples", "--disable-build-servers", "-warnaserror")
    assert_prints_pythons_hint(folder, "dotnet", "run", "--no-build", "--project", "examples", "--")


def test_the_dart_example_prints_pythons_hint(folder, shared):
    assert_prints_pythons_hint(folder, "dart", "examples/hint.dart")
