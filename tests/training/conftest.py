import pytest

from blockenv.cli.app import main
from tests.training.runs import tiny


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """The folder of a tiny PPO run that nothing interrupted. Tests only read it."""
    out = tmp_path_factory.mktemp("undisturbed")
    assert main(tiny(out)) == 0
    return out


@pytest.fixture
def refused(capsys):
    """Runs a command that must be turned down as bad input, and gives its message."""

    def run(arguments):
        capsys.readouterr()
        assert main([str(each) for each in arguments]) == 2
        out, errors = capsys.readouterr()
        assert not out
        assert errors.startswith("error: ")
        assert len(errors.splitlines()) <= 2
        return errors

    return run
