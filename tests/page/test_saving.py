"""A decision is saved once, or the page says that it is not."""

import resource
import sys

import pytest
from driver import Serve, Server, Tab, decide, lose_answer, shown_row
from playwright.sync_api import Page, expect


def retry(page: Page, row: int) -> None:
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".record")).not_to_have_attribute("data-row", str(row))
    expect(page.get_by_role("alert", include_hidden=True)).to_be_empty()


def test_a_request_sent_twice_counts_once(server: Server, serve: Serve) -> None:
    def send(to: Server, request: str, row: int, choice: str) -> None:
        edit = {"row": row, "choice": choice, "based_on": to.as_of()}
        to.post("decide", request=request, edit=edit)

    send(server, "a", 5, "yes")
    send(server, "b", 5, "no")
    send(server, "c", 6, "no")
    server.post("undo", request="d")
    server.kill()
    again = serve(None)
    again.post("undo", request="d")
    send(again, "a", 5, "yes")
    send(again, "c", 6, "no")
    assert [record["label"] for record in again.exported()[5:7]] == ["0", ""]


@pytest.mark.parametrize(("key", "path", "negatives"), [("n", "decide", 4), ("u", "undo", 2)])
def test_a_lost_answer_is_reported_and_the_retry_counts_once(
    server: Server, tab: Tab, key: str, path: str, negatives: int
) -> None:
    page = tab(server)
    decide(page, "n")
    decide(page, "n")
    row = shown_row(page)
    lose_answer(page, path)
    page.keyboard.press(key)
    expect(page.get_by_role("alert")).to_contain_text("may not be saved")
    retry(page, row)
    assert server.status()["negatives"] == negatives


@pytest.mark.skipif(sys.platform != "linux", reason="it needs prlimit")
def test_a_full_disk_is_reported_and_holds_the_record(server: Server, tab: Tab) -> None:
    page = tab(server)
    row = shown_row(page)
    usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    page.keyboard.press("y")
    expect(page.get_by_role("alert")).to_contain_text("Your decision was not saved")
    page.keyboard.press("n")
    expect(page.locator(".record")).to_have_attribute("data-row", str(row))
    assert server.status()["positives"] == 1

    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
    retry(page, row)
    assert server.exported()[row]["label"] == "1"
    assert server.status()["negatives"] == 1


def test_a_note_and_its_decision_outlast_the_server(server: Server, serve: Serve, tab: Tab) -> None:
    page = tab(server)
    row = shown_row(page)
    server.kill()
    page.get_by_label("Note").fill("Ask for the full text")
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_role("alert")).to_contain_text("Your note may not be saved")
    serve(None, "--keep-token", port=server.port)
    retry(page, row)
    record = server.exported()[row]
    assert (record["label"], record["note"]) == ("1", "Ask for the full text")
