import re
import runpy
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1]


@pytest.mark.parametrize("name", ["abstracts", "molecules"])
def test_an_example_finds_most_positives_in_part_of_its_pool(name, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(str(PACKAGE / f"examples/{name}.py"))
    figures = re.search(r"(\d+) of (\d+), found (\d+) of (\d+)", capsys.readouterr().out)
    seen, rows, found, positives = map(int, figures.groups())
    assert found / positives >= 0.8 and found / positives > seen / rows
