"""Examples in docstrings and in the manual run in a scratch copy of examples/."""

import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent / "examples"


@pytest.fixture
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "examples"))


@pytest.fixture(autouse=True)
def _doctests_use_the_examples(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("examples")
