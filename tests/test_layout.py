"""The shape of the source: what may import what, and what an install gets."""

import ast
import graphlib
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
ORDER = ["blockenv", "envs", "checkpoints", "agents", "evaluation", "training", "web", "native", "cli"]
FOLDERS = ["blockenv", "checkpoints", "agents", "training"]
SOURCES = [path.relative_to(ROOT) for folder in FOLDERS for path in sorted((ROOT / folder).rglob("*.py"))]
SETUPTOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


def dotted(path):
    return ".".join(path.parts if path.parts[0] == "blockenv" else ("blockenv", *path.parts))


def rank(name):
    second = [*name.split("."), ""][1]
    return ORDER.index(second) if second in ORDER else 0


def imports(path):
    """Every name that a file imports, inside functions too."""
    for node in ast.walk(ast.parse((ROOT / path).read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_each_folder_imports_only_those_before_it():
    upward = {
        (path.as_posix(), name)
        for path in SOURCES
        for name in imports(path)
        if name.startswith("blockenv.") and rank(name) > rank(dotted(path))
    }
    assert upward == {("blockenv/__init__.py", "blockenv.envs")}  # It registers the Gymnasium ids.


def module_of(path):
    return dotted(path.with_suffix("")).removesuffix(".__init__")


def test_no_module_imports_itself_through_others():
    modules = {module_of(path): path for path in SOURCES}
    graph = {
        module: {name if name in modules else name.rpartition(".")[0] for name in imports(path)} & {*modules}
        for module, path in modules.items()
    }
    assert "blockenv.rules" in graph["blockenv.position"]
    graphlib.TopologicalSorter(graph).prepare()  # Raises a CycleError that lists the cycle.


def test_no_module_names_a_later_folder_in_a_string():
    for path in SOURCES:
        for node in ast.walk(ast.parse((ROOT / path).read_text())):
            if isinstance(node, ast.Constant) and str(node.value).startswith("blockenv."):
                assert rank(node.value) <= rank(dotted(path)), f"{path} names {node.value}"


def test_only_the_compiler_folder_imports_numba_or_llvm():
    libraries = ("numba", "llvmlite")
    importers = {path for path in SOURCES for name in imports(path) if name.split(".")[0] in libraries}
    assert {path.parent.as_posix() for path in importers} == {"blockenv/compiler"}


def test_only_training_and_the_sb3_adapters_import_torch():
    libraries = ("torch", "stable_baselines3", "sb3_contrib")
    importers = {path for path in SOURCES for name in imports(path) if name.split(".")[0] in libraries}
    assert {path.as_posix() for path in importers if path.parts[0] != "training"} == {
        "blockenv/envs/sb3.py",
        "blockenv/evaluation/sb3_agent.py",
    }


def test_compiled_modules_import_in_the_form_that_their_caches_follow():
    compiled = [
        path for path in SOURCES if any(name.startswith("blockenv.compiler.jit.") for name in imports(path))
    ]
    assert len(compiled) > 5
    for path in compiled:
        for line in (ROOT / path).read_text().splitlines():
            assert not line.startswith(("import blockenv", "from blockenv import")), f"{path}: {line}"


def test_importing_and_asking_for_help_loads_no_heavy_library():
    code = """
import sys, blockenv.agents, blockenv.evaluation, blockenv.pictures, blockenv.cli.app
blockenv.cli.app.main(["--help"])
heavy = {"torch", "stable_baselines3", "matplotlib", "PIL", "scipy.stats", "distributed"}
print("loaded:", *sorted(heavy & sys.modules.keys()))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "loaded:"


def test_importing_the_package_changes_no_signal_handler():
    code = """
import signal, sys
sys.argv = sys.orig_argv = [sys.executable, "-m", "blockenv.cli"]
signal.signal = None
import blockenv.cli.app
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_install_gets_every_package_and_data_file():
    assert {path.stem for path in ROOT.glob("*.py")} == set(SETUPTOOLS["py-modules"])
    assert {dotted(path.parent) for path in SOURCES} == set(SETUPTOOLS["packages"])
    files = {path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if path.is_file()}
    for folder in {path.parent for path in SOURCES}:
        patterns = ["*.py", "__pycache__/*", "**/.*", *SETUPTOOLS["package-data"].get(dotted(folder), [])]
        files.difference_update(*((ROOT / folder).glob(pattern) for pattern in patterns))
    assert not {path for path in files if "__pycache__" not in path.parts}
