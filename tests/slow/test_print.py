"""What is handed to LaTeX. ``make pdf`` itself fails on a fault in the typesetting."""

import re

import pytest
from website import SITE

from tools import building, chapters, staging

pytestmark = pytest.mark.slow


def test_the_printed_book_cites_and_heads_each_result_with_the_sites_number(tmp_path):
    staging.stage(chapters.ROOT, chapters.stored(), tmp_path / "stage")
    folder = building.run_sphinx(tmp_path / "stage", "latex", tmp_path)
    tex = (folder / "latent-bounds.tex").read_text(encoding="utf-8")
    pages = "".join(page.read_text(encoding="utf-8") for page in SITE.glob("book/**/*.html"))

    label, number = r"((?:ex|thm|lem|cor|def)-[\w-]+)", r"([A-Z][a-z]+ [\d.]*\d)"
    cited = set(re.findall(rf'href="[^"]*#{label}">(?:<[^>]*>| )*{number}', pages))
    printed = set(
        re.findall(rf"hyperref\[[^\]]*:{label}\}}?\]\{{[^A-Z]*(?:DU[^A-Z]*)*{number}", tex)
    )
    assert ("ex-high-price", "Exercise 4.1") in cited
    assert cited <= printed  # where a solution also cites its exercise
    assert len(printed) == len(dict(printed))  # no label has two numbers
    assert re.findall(rf"\\ref\{{[^}}]*:{label}", tex) == []  # LaTeX has no counter for these
    assert {name for _, name in cited} <= set(re.findall(rf"stylestrong\{{{number}", tex))
