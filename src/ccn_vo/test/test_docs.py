"""The manual says what the code does."""

import re
from pathlib import Path

from ccn_vo.settings_page import settings_page

ROOT = Path(__file__).resolve().parents[3]


def test_the_page_of_settings_is_current():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert page == settings_page(), "run: python -m ccn_vo.settings_page > docs/settings.md"


def test_the_python_examples_run_and_print_what_they_say(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL))
    exec(code, {})
    promised = re.findall(r"print\(.*  # (.*)", code)
    assert promised
    assert capsys.readouterr().out.splitlines() == promised


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")):
        for target in re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
