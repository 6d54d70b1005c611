"""Runs the manual: each page's sh and python blocks, in order, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def is_run(page):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return any(language in ("sh", "python") and not title for language, title, _ in blocks)


@pytest.mark.parametrize("page", filter(is_run, PAGES), ids=lambda page: page.name)
def test_the_pages_commands_work(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "XDG_STATE_HOME": str(tmp_path / "state")}

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, input="", capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"

    python = []
    for language, title, text in BLOCK.findall(page.read_text("utf-8")):
        if title:
            (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / title).write_text(text, "utf-8")
        elif language == "sh":
            run("bash", "-eo", "pipefail", "-c", text)
        elif language == "python":
            python.append(text)
    # A page's Python blocks are one program.
    if python:
        run(sys.executable, "-c", "\n".join(python))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", re.sub("`.*?`", "", text))
    assert [target for target in targets if not (page.parent / target).exists()] == []
