"""The manual's examples run, and its links lead somewhere."""

import re

import pytest

from analysis.paths import HOME

PAGES = [HOME / "README.md", *sorted((HOME / "docs").glob("*.md"))]


def test_the_python_examples_run(monkeypatch, capsys):
    monkeypatch.chdir(HOME)
    manual = (HOME / "docs/python.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    assert ".632+" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages(page):
    targets = re.findall(r"\]\(([^#)]+)[#)]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
