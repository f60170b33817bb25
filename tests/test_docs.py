"""The manual must keep up with the product."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from clausebook.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CLI = typer.main.get_command(app)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_use_commands_and_flags_that_exist(page):
    text = page.read_text("utf-8").replace("\\\n", " ")
    for line in re.findall(r"^(?:\$ )?clausebook (.+)", text, re.MULTILINE):
        closed = line + '"' * (line.count('"') % 2)  # A query may go on in the next line.
        words, command = shlex.split(closed, comments=True), CLI
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        flags = {word.partition("=")[0] for word in words if word.startswith("--")}
        assert flags <= {flag for parameter in command.params for flag in parameter.opts}, line


def test_readme_lists_every_command_and_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [name for name in CLI.commands if f"`{name}`" not in readme] == []
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []
