"""Runs the Python examples of the docs, with the sample in place of a month."""

import re
import shutil
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs/export.md"


@pytest.mark.usefixtures("spark")
def test_the_examples_run_in_order_and_each_prints(dump, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("dumps").mkdir()
    shutil.copy(dump, "month.pgn.zst")
    shutil.copy(dump, "dumps/month.pgn.zst")
    examples = re.findall(r"^```python\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    assert len(examples) >= 5
    for example in examples:
        exec(compile(example, PAGE.name, "exec"), {"__name__": "__main__"})
        assert re.search(r"\d", capsys.readouterr().out), example
