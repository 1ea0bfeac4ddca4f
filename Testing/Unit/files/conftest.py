from dataclasses import dataclass

import pytest

from neuroct.cli import main


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def neuroct(capfd):
    """The command line, in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return Run(exit.value.code, *capfd.readouterr())

    return run
