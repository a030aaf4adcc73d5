"""The project's file changes under a server."""

import shutil
from collections.abc import Callable
from pathlib import Path

import pytest
from driver import Server, Tab, decide, shown_row
from playwright.sync_api import expect


@pytest.mark.parametrize("restore", [shutil.copyfile, shutil.move])
def test_a_key_after_a_backup_is_restored_is_told_and_harms_nothing(
    server: Server, tab: Tab, tmp_path: Path, restore: Callable[[Path, Path], object]
) -> None:
    page = tab(server)
    decide(page, "n")
    shown_row(page)
    before = server.status()["negatives"]
    shutil.copyfile(server.project, tmp_path / "backup")
    for _ in range(4):
        decide(page, "n")
    shown_row(page)

    restore(tmp_path / "backup", server.project)
    page.keyboard.press("n")
    expect(page.get_by_role("alert")).to_contain_text("backup")
    assert server.status()["negatives"] == before

    page = tab(server)
    row = decide(page, "y")
    assert server.exported()[row]["label"] == "1"
    assert server.status()["negatives"] == before


def test_a_key_after_the_file_is_cut_short_writes_nothing(server: Server, tab: Tab) -> None:
    page = tab(server)
    decide(page, "n")
    shown_row(page)
    cut = server.project.read_bytes()[:-100]
    server.project.write_bytes(cut)
    page.keyboard.press("n")
    expect(page.get_by_role("alert")).to_contain_text("rarefind rescue")
    assert server.project.read_bytes() == cut
