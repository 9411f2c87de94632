import sys
from pathlib import Path

import pytest

from blockenv.evaluation import evaluate
from tests.evaluation.sample_agents import first_legal

POLICIES = """
from dataclasses import dataclass
from blockenv.evaluation import BatchPolicy
from my_neighbour import INDEX

def function(position):
    return position.legal_moves()[INDEX]

@dataclass
class Class:
    index: int = INDEX
    def act(self, position):
        return position.legal_moves()[self.index]

instance = Class()
batched = BatchPolicy(lambda observations, masks: masks.argmax(1))
number = 3
if __name__ == "__main__":
    raise SystemExit("this must not run")
"""


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("my_neighbour.py").write_text("INDEX = 0")
    Path("old").mkdir()
    for name in "my_policies.py", "old/random.py":
        Path(name).write_text(POLICIES)
    Path("broken.py").write_text("import sys\nsys.exit('no weights')")
    Path("unfinished.py").write_text("def policy(:")
    yield
    for name in "my_neighbour", "my_policies":
        sys.modules.pop(name, None)


@pytest.mark.parametrize("source", ["my_policies", "my_policies.py", "old/random.py"])
@pytest.mark.parametrize("attribute", ["function", "Class", "instance", "instance.act", "batched"])
def test_a_name_finds_a_function_a_class_or_an_object_in_a_module_or_file(source, attribute):
    result = evaluate(f"{source}:{attribute}", "fit", "1-3", jobs=1)
    assert result.games == evaluate(first_legal, "fit", "1-3").games
    assert result.agent == f"{source}:{attribute}"


def test_worker_processes_load_the_file_for_themselves():
    alone, shared = (evaluate("my_policies.py:batched", "fit", "1-150", jobs=jobs) for jobs in (1, 2))
    assert alone == shared


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent.py:policy", "there is no file absent.py"),
        ("absent_module:policy", "No module named 'absent_module'"),
        ("my_policies.py:absent", "has no attribute 'absent'"),
        ("my_policies.py:number", "neither a function nor"),
        ("my_policies.py", "as in my_policies.py:policy"),
        ("broken.py:policy", r"SystemExit: no weights \(.*broken.py, line 2\)"),
        ("unfinished.py:policy", r"SyntaxError[^/]*unfinished.py, line 1\)$"),
        ("model.zip", "can run code as it loads; if you trust model.zip, write sb3:model.zip"),
    ],
)
def test_an_agent_that_cannot_be_loaded_says_why(name, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(name, "fit")


def test_without_the_train_extra_an_sb3_model_says_how_to_install_it(monkeypatch):
    monkeypatch.delitem(sys.modules, "blockenv.evaluation.sb3_agent", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ValueError, match=r"pip install '\.\[train\]'"):
        evaluate("sb3:model.zip", "fit")
