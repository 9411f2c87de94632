"""Real processes on a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import blockenv

PLAY = """
import os, blockenv
from blockenv.engine.game import place
assert blockenv.__file__.startswith(os.getcwd())
position = blockenv.Position("fit", [".#######"] + ["........"] * 7, ["#", None, None])
print(position.after(0)[1].points, "cached" if place.stats.cache_hits else "compiled")
"""


def fresh_copy(folder):
    source = Path(blockenv.__file__).parent
    return shutil.copytree(source, folder / "blockenv", ignore=shutil.ignore_patterns("__pycache__"))


@pytest.fixture(scope="module")
def compiled_once(tmp_path_factory):
    package = fresh_copy(tmp_path_factory.mktemp("compiled"))
    assert run(PLAY, package) == "311 compiled"
    return package


@pytest.fixture
def package(compiled_once, tmp_path):
    """A copy whose cache holds one kernel."""
    return shutil.copytree(compiled_once, tmp_path / "blockenv")


def run(code, package, **variables):
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(command, cwd=package.parent, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def double_the_all_clear_bonus(package):
    moves = package / "engine" / "moves.py"
    before = moves.stat()
    assert "1 - min(popcount(board), 1)" in moves.read_text()
    moves.write_text(moves.read_text().replace("1 - min(popcount(board), 1)", "2 - min(popcount(board), 1)"))
    os.utime(moves, ns=(before.st_atime_ns, before.st_mtime_ns))  # An upgrade may keep size and date.


def test_a_kernel_is_cached_until_a_function_that_it_calls_in_another_file_changes(package):
    assert run(PLAY, package) == "311 cached"
    double_the_all_clear_bonus(package)
    assert run(PLAY, package) == "611 compiled"


TWO_KERNELS = """
from blockenv.compiler.jit import kernel, routine

def summer(factor):
    @routine
    def total(count):
        result = 1
        for step in range(count):
            for shift in range(64):
                result = (result * factor + (step << shift)) % 1_000_003
        return result
    return total

by_three, by_five = summer(3), summer(5)

@kernel
def three(count):
    return by_three(count)

@kernel
def five(count):
    return by_five(count)
"""


def test_closures_of_one_function_that_were_cached_by_separate_processes_stay_apart(package):
    (package.parent / "sums.py").write_text(TWO_KERNELS)
    apart = [run(f"import sums; print(sums.{name}(9))", package) for name in ("three", "five")]
    both = "import sums; print(sums.three(9), sums.five(9))"
    assert run(both, package).split() == apart and apart[0] != apart[1]


def test_a_full_disk_does_not_stop_play_or_bring_back_the_old_code(package):
    (file,) = package.rglob("*.nbc")
    room = file.stat().st_size // 2
    double_the_all_clear_bonus(package)
    full_disk = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    assert run(full_disk + PLAY, package) == "611 compiled"
    assert run(PLAY, package) == "611 compiled"


def test_a_cache_file_that_a_crash_left_empty_is_made_again(package):
    (file,) = package.rglob("*.nbc")
    file.write_bytes(b"")
    assert run(PLAY, package) == "311 compiled"
    assert run(PLAY, package) == "311 cached"


def test_it_plays_where_neither_the_install_nor_the_home_can_hold_a_cache(tmp_path):
    package = fresh_copy(tmp_path)
    # Permissions do not stop root, but a file in the way stops anybody from making a folder.
    for blocker in (
        *(init.with_name("__pycache__") for init in package.rglob("__init__.py")),
        tmp_path / "home",
    ):
        blocker.touch()
    files = set(tmp_path.rglob("*"))
    step = "import gymnasium\nenv = gymnasium.make('BlockFit-v0')\nenv.reset(options={'board_number': 1})\n"
    home = str(tmp_path / "home" / "nobody")
    output = run(f"{PLAY}{step}print(env.step(0)[1])", package, HOME=home, XDG_CACHE_HOME=home)
    assert output.split() == ["311", "compiled", "4.0"]
    assert set(tmp_path.rglob("*")) == files


RENAMED = {
    "an attribute that the cache reads": """
from numba.core.caching import Cache
Cache._read = Cache._load_overload
Cache.load_overload = lambda self, *arguments: self._read(*arguments)
del Cache._load_overload
""",
    "an attribute that the cache sets": """
from numba.core.caching import Cache
start = Cache.__init__
Cache.__init__ = lambda self, function: start(self, function) or delattr(self, "_cache_file")
""",
}


@pytest.mark.parametrize("change", RENAMED)
def test_a_numba_with_other_insides_plays_without_a_cache_and_says_so_once(package, change):
    show = "import warnings\nwarnings.showwarning = lambda message, *_: print(message)\n"
    *warnings, result = run(show + RENAMED[change] + PLAY, package).splitlines()
    assert result == "311 compiled"
    assert len(warnings) == 1 and "cannot cache code under numba" in warnings[0]


def test_with_compiling_turned_off_it_imports_and_playing_says_why_it_cannot(package):
    code = "import blockenv\ntry: blockenv.Game('fit', 1)\nexcept ValueError as error: print(error)"
    assert run(code, package, NUMBA_DISABLE_JIT="1").startswith("NUMBA_DISABLE_JIT is set")
