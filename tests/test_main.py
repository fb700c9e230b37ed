import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("examples")


@pytest.mark.parametrize(
    ("arguments", "file"),
    [
        ("verify my-lemmas.txt --markdown ./my-lemmas.txt", "my-lemmas.txt"),
        ("square triangle.csv path.csv -o path.csv", "path.csv"),
        ("check witness.json --latex witness.json", "witness.json"),
        ("probe models/first_token.py:FirstToken --modes 3 -o models/first_token.py", "models/first_token.py"),
    ],
)
def test_no_command_writes_over_its_input(cli, arguments, file):
    before = Path(file).read_bytes()
    run = cli(*arguments.split())
    assert (run.code, "named twice" in run.err, Path(file).read_bytes()) == (2, True, before)


def test_a_closed_pipe_is_quiet_and_is_not_a_no():
    command = [sys.executable, "-m", "contextuality", "check", "witness.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
