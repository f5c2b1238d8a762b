"""One task in its drawer."""

import sqlite3
from contextlib import closing

import pytest
from playwright.async_api import expect

from tests.browser.boards import button, dialog, in_review, lane, open_board, open_task, ticket
from tests.browser.pages import DESKTOP, PHONE, allow_errors, open_card, serious_accessibility_faults

HOSTILE = "<img src=x onerror=alert(1)><b id=pwned>" + "w" * 150
# Within the very task that draws the new work, so that no slowness can bring it past the gate.
TAP_AS_IT_CHANGES = """(drawer) => {
    const watch = new MutationObserver(() => {
        if (!drawer.querySelector(".state")?.textContent.includes("Third try")) return;
        watch.disconnect();
        drawer.querySelector(".decision .primary").click();
    });
    watch.observe(drawer, { childList: true, subtree: true });
}"""
SPILLING = """[...document.querySelectorAll("html, .lane-body, .dialog-body")]
    .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className)"""


@pytest.fixture
def server(board):
    return board.server


async def redo(board, task, summary):
    await board.order("retry", task)
    await board.order("complete", task, summary=summary)


async def test_approve_never_reaches_work_that_changed_under_the_finger(board, desktop):
    allow_errors(desktop, "status of 409")
    task = await in_review(board, "Work", "First try", tests=41)
    drawer = await open_task(desktop, task)
    approve, sent = button(drawer, "Approve"), []
    desktop.on("request", lambda request: request.url.endswith("/approve") and sent.append(request))
    await expect(drawer.locator(".metadata")).to_have_text("tests41")
    await expect(approve).to_be_enabled()

    await approve.hover()
    await desktop.mouse.down()
    await redo(board, task, "Second try")
    await desktop.mouse.up()
    await expect(drawer).to_contain_text("has moved since you looked")
    await expect(drawer.locator(".state")).to_contain_text("Second try")
    await expect(approve).to_be_enabled()

    await drawer.evaluate(TAP_AS_IT_CHANGES)
    await redo(board, task, "Third try")
    await expect(drawer.locator(".state")).to_contain_text("Third try")
    await expect(approve).to_be_enabled()
    assert len(sent) == 1
    await approve.click()
    await board.task(task, status="done")


async def test_a_summary_that_began_out_of_view_is_shown_before_it_is_approved(board, phone):
    task = await board.add("Work", body="A long brief\n" * 80)
    await board.order("complete", task, summary="First try")
    drawer = await open_task(phone, task)
    approve = button(drawer, "Approve")
    await drawer.get_by_text("History").scroll_into_view_if_needed()
    await redo(board, task, "Second try")
    await expect(drawer.locator(".state")).to_contain_text("Second try")
    await expect(approve).to_be_enabled()

    await approve.dispatch_event("click")

    await expect(drawer.locator(".standing")).to_be_in_viewport()
    await board.task(task, status="review")
    await approve.tap()
    await board.task(task, status="done")


async def test_send_back_keeps_its_note_through_a_refusal(board, phone):
    allow_errors(phone, "status of 409")
    task = await in_review(board, "Work", "First try")
    drawer, form = await open_task(phone, task), dialog(phone, f"Send back: {task}")
    await button(drawer, "Send back").tap()
    await form.get_by_label("What should change?").fill("Add tests")

    await redo(board, task, "Second try")
    await button(form, "Send back").tap()
    await expect(drawer).to_contain_text("has moved since you looked")
    await expect(drawer.locator(".state")).to_contain_text("Second try")
    await button(drawer, "Send back").tap()
    await button(form, "Send back").tap()

    sent_back = await board.task(task, status="ready")
    assert [comment["text"] for comment in sent_back["comments"]] == ["Add tests"]


async def test_a_workers_card_leads_to_its_task_and_is_answered_there(board, server, phone):
    task = await board.add("Build", profile="asker")
    await board.worker(task)
    await server.question(f"task-{task}")
    await phone.reload()
    menu = dialog(phone, f"task-{task}")
    # The count on the tab comes from the same reading as the card's action.
    await board.order("block", await board.add("Stuck"), reason="Why?")
    await expect(phone.locator(".badge")).to_be_visible()
    await button(await open_card(phone, f"task-{task}"), "More").tap()
    await button(menu, f"Open task {task}").tap()
    drawer = dialog(phone, f"Task {task}")

    await drawer.locator('.option[data-n="1"]').tap()

    await server.card(f"task-{task}", state="wait")
    await expect(drawer.locator(".card")).to_have_attribute("data-state", "wait")
    await drawer.get_by_role("button", name="Open the terminal").tap()
    await button(phone.locator(".zoom"), "Back").tap()
    await expect(phone.locator(".zoom")).to_have_count(0)
    await expect(drawer).to_be_visible()


async def test_a_link_opens_the_drawer_on_a_cold_start_and_from_a_push_and_back_closes_it(
    board, server, phone
):
    allow_errors(phone, "status of 404")
    first, second = await board.add("One"), await board.add("Two")
    await phone.goto("about:blank")

    await phone.goto(f"{server.url}/#task={first}")
    await expect(dialog(phone, f"Task {first}")).to_contain_text("One")
    await phone.go_back()
    await expect(phone.get_by_role("dialog")).to_have_count(0)
    await expect(ticket(phone, first)).to_be_visible()

    await button(phone, "Sessions").tap()
    tapped = "(data) => navigator.serviceWorker.dispatchEvent(new MessageEvent('message', { data }))"
    await phone.evaluate(tapped, {"type": "open-link", "link": f"#task={second}"})
    await expect(dialog(phone, f"Task {second}")).to_contain_text("Two")
    await phone.evaluate(tapped, {"type": "open-link", "link": "#task=t99"})
    await expect(dialog(phone, "Task t99")).to_contain_text("There is no task")
    await button(dialog(phone, "Task t99"), "Close").tap()
    await expect(phone.get_by_role("dialog")).to_have_count(0)
    await expect(ticket(phone, second)).to_be_visible()


async def test_comments_edits_links_and_files(board, server, desktop, tmp_path):
    allow_errors(desktop, "ERR_FAILED")
    parent, task = await board.add("Groundwork"), await board.add("Work", start_at=2**32 + 0.5)
    drawer = await open_task(desktop, task)
    comment = drawer.get_by_role("textbox", name="Comment")

    await comment.fill("Half a thought")
    await board.order("comments", task, text="From elsewhere")
    await expect(drawer.locator(".comment")).to_contain_text("From elsewhere")
    await expect(comment).to_be_focused()
    await desktop.route("**/comments", lambda route: route.abort(), times=1)
    async with desktop.expect_event("requestfailed", lambda request: request.url.endswith("/comments")):
        await button(drawer, "Add the comment").click()
    await button(drawer, "Add the comment").click()
    await expect(drawer.locator(".comment .prose")).to_have_text(["From elsewhere", "Half a thought"])
    await expect(comment).to_have_value("")

    await button(drawer, "Edit").click()
    await dialog(desktop, f"Edit {task}").get_by_label("Title").fill("Better work")
    await server.call("PATCH", f"/api/tasks/{task}", {"priority": 5})
    await button(desktop, "Save").click()
    await board.task(task, title="Better work", priority=5, start_at=2**32 + 0.5)
    await expect(drawer.locator(".task-title")).to_have_text("Better work")

    await button(drawer, "Add a link").click()
    await dialog(desktop, f"{task} waits for…").get_by_text("Groundwork").click()
    await board.task(task, status="todo", parents=[parent])
    await button(drawer, f"Stop waiting for {parent}").click()
    await board.task(task, status="ready", parents=[])

    (notes := tmp_path / "a&b #1.html").write_bytes(b"<p>\xff")
    await drawer.locator(".part > input[type=file]").set_input_files(notes)
    async with desktop.expect_download() as downloading:
        await drawer.get_by_role("button", name=notes.name).click()
    download = await downloading.value
    assert (download.suggested_filename, (await download.path()).read_bytes()) == (notes.name, b"<p>\xff")


async def test_an_unconfirmed_start_is_explained_and_settled(tmux, board, server, open_page):
    tmux.session("other")
    task = await board.add("Unsure", profile="puppet")
    worker = await board.worker(task)
    await server.stop()
    tmux("kill-pane", "-t", worker.pane)
    with closing(sqlite3.connect(server.state / "board.db")) as database, database:
        database.execute("UPDATE runs SET phase = 'starting', server_id = NULL, pane_pid = NULL, card = NULL")
    await server.start()
    page = await open_page()
    drawer = await open_task(page, task)

    await expect(drawer.locator(".state")).to_contain_text("It may never have started")
    await expect(page.locator(".badge")).to_have_text("1 waiting for you")
    await button(drawer, "Start again").tap()
    await button(dialog(page, f"Start again: {task}"), "Start again").tap()

    await board.worker(task, attempt=2)


@pytest.mark.parametrize(("device", "scheme"), [(PHONE, "light"), (DESKTOP, "dark")], ids=["phone", "desk"])
async def test_hostile_text_stays_text_and_the_board_is_accessible(board, server, open_page, device, scheme):
    names = {"board": HOSTILE, "tenant": HOSTILE}
    stuck = await board.add(HOSTILE, **names)
    await board.order("block", stuck, reason=HOSTILE)
    task = await board.add(HOSTILE, body=f"javascript:alert(1) {HOSTILE}", parents=[stuck])
    await board.order("complete", task, summary=HOSTILE, metadata={HOSTILE: [HOSTILE]}, note=HOSTILE)
    await board.worker(await board.add("Busy", profile="puppet"))
    page = await open_page(device, color_scheme=scheme, reduced_motion="reduce")
    await open_board(page)

    await expect(lane(page, "blocked").locator(".why")).to_have_text(HOSTILE)
    assert await serious_accessibility_faults(page) == []
    drawer = await open_task(page, task)
    await drawer.get_by_text("History").click()
    for part in (".task-title", ".state .prose", ".metadata dt", ".comment .prose", ".linked .grow"):
        await expect(drawer.locator(part)).to_have_text(HOSTILE)
    await expect(page.locator("#pwned, img, a")).to_have_count(0)
    assert await page.evaluate(SPILLING) == []
    await expect(button(drawer, "Approve")).to_have_css("opacity", "1")
    assert await serious_accessibility_faults(page) == []
