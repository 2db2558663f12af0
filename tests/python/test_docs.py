"""Follows the links of the docs, and runs their Python examples with the sample for a month."""

import re
import runpy
import shutil
from pathlib import Path

import pytest

import p16

DOCS = Path(__file__).parents[2] / "docs"


def examples_of(page):
    return re.findall(r"^```python\n(.*?)^```", (DOCS / page).read_text(), re.MULTILINE | re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    pages = [DOCS.parent / "README.md", *DOCS.rglob("*.md")]
    links = [(page, it) for page in pages for it in re.findall(r"]\(([^:)]+)\)", page.read_text())]
    assert len(links) > 100
    for page, link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), (page, link)


@pytest.mark.usefixtures("spark")
def test_the_examples_run_in_order_and_each_prints(dump, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("dumps").mkdir()
    shutil.copy(dump, "month.pgn.zst")
    shutil.copy(dump, "dumps/month.pgn.zst")
    pages = ["export.md", "positions.md", "notes.md", "sql.md"]
    examples = [example for page in pages for example in examples_of(page)]
    assert len(examples) >= 9
    for example in examples:
        exec(compile(example, "example", "exec"), {"__name__": "__main__"})
        assert re.search(r"\d", capsys.readouterr().out), example


def test_the_sql_examples_count_what_they_say(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    games = [
        # A capture en passant that mates, and one that only checks.
        ("5bbb/5pkp/6pp/4P1P1/8/8/8/K7 b - - 0 1", "1... f5 2. exf6+ 1-0"),
        ("5bbb/5pkp/4P1pp/4P1P1/8/8/8/K7 b - - 0 1", "1... f5 2. exf6# 1-0"),
        # Bishops of opposite colours twice, and of one colour.
        ("2b1k3/p7/8/8/8/8/P7/2B1K3 w - - 0 1", "1. a3 a6 1/2-1/2"),
        ("4kb2/p7/8/8/8/8/P7/4KB2 w - - 0 1", "1. a3 0-1"),
        ("4kb2/p7/8/8/8/8/P7/2B1K3 w - - 0 1", "1. a3 1/2-1/2"),
    ]
    Path("month.pgn").write_text("".join(f'[FEN "{fen}"]\n\n{moves}\n\n' for fen, moves in games))
    p16.pack("month.pgn", "month.p16a", strict=True)
    for example in examples_of("positions.md"):
        if "duckdb" in example:
            exec(example, {})
    assert capsys.readouterr().out.splitlines() == ["1 en passant mates", "2 games, 50% drawn"]


def test_the_training_loop_learns(dump, tmp_path, monkeypatch, capsys):
    p16.pack(dump, tmp_path / "month.p16a")
    monkeypatch.setattr("sys.argv", ["training_loop.py", str(tmp_path / "month.p16a")])
    runpy.run_path(str(DOCS.parent / "examples/training_loop.py"))
    first, _, last = map(float, re.findall(r"loss (\S+)", capsys.readouterr().out))
    assert last < first
