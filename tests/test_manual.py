"""Runs each ```console block of the manual, page by page, and compares what it prints."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))) if "```console" in page.read_text()]


def commands(page):
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            yield entry.partition("\n")[::2]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_commands_print_what_the_page_says(page, cli, examples):
    for line, shown in commands(page):
        program, *arguments = shlex.split(line, comments=True)
        if program == "cat":
            printed = Path(*arguments).read_text()
        else:
            assert program == "contextuality"
            run = cli(*arguments)
            assert run.code == int((re.findall(r"# exits (\d)", line) or [0])[0]), (line, run.err)
            printed = run.out + run.err
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert not shown.strip() or doctest.OutputChecker().check_output(shown, printed, flags), f"{line}\n{printed}"


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+\.\w+)(?:#[^)]*)?\)", page.read_text()):
        assert (page.parent / target).exists(), target
