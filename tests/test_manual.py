"""The manual hangs together: its links, its pictures, and the pages that the source names."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
MANUAL = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *MANUAL.rglob("*.md"), *(ROOT / "resources").rglob("README.md")])


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """Each link or picture that is not on the web, as its file and its anchor."""
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_and_picture_leads_somewhere(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken


def test_every_page_and_picture_is_linked_from_another_page():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    assert not {*MANUAL.rglob("*.md"), *MANUAL.rglob("*.png")} - linked


def test_every_page_that_the_source_or_a_model_card_names_exists():
    folders = ["benchmarks", "docs", "editor", "engine", "packaging"]
    files = [*PAGES, *(file for folder in folders for file in (ROOT / folder).rglob("*.py"))]
    missing = [
        (file, path)
        for file in files
        for path in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text("utf-8"))
        if not (ROOT / path).exists()
    ]
    assert not missing
