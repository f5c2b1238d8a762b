"""The Board tab: its columns, and adding and moving tasks in them."""

import time

import pytest
from playwright.async_api import expect

from tests.browser.boards import button, dialog, in_review, lane, middle, open_board, stop, ticket
from tests.browser.pages import allow_errors
from tests.harness.waiting import eventually


@pytest.fixture
def server(board):
    return board.server


async def finger(page):
    """Sends real touches, which scroll unless the page prevents it."""
    session = await page.context.new_cdp_session(page)

    async def touch(kind, *points):
        await session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    return touch


async def carry(page, task, status):
    """By mouse, without letting go."""
    await ticket(page, task).hover()
    await page.mouse.down()
    await page.mouse.move(**await middle(lane(page, status)), steps=4)
    await expect(page.locator(".ghost")).to_be_visible()


async def titles(server):
    return [task["title"] for task in (await server.call("GET", "/api/tasks")).json["tasks"]]


async def test_there_is_no_tab_until_settings_adds_the_first_task(board, server, phone):
    loaded = "performance.getEntriesByType('resource').flatMap(({name}) => name.split('/board/').slice(1))"
    await expect(phone.get_by_role("button", name="New session").last).to_be_visible()
    assert await eventually(lambda: phone.evaluate(loaded)) == ["feature.js"]
    await expect(phone.get_by_role("navigation", name="Views")).to_be_hidden()

    await button(phone, "Settings").tap()
    await button(phone, "Add a task").tap()
    form = dialog(phone, "New task")
    await form.get_by_label("Title").fill("First")
    await form.get_by_label("What to do").fill("All of it")
    await button(form, "Add").tap()

    await expect(ticket(lane(phone, "ready"), "t1")).to_contain_text("It starts once it is given a profile.")
    await expect(phone.get_by_role("dialog")).to_have_count(0)
    await board.task("t1", title="First", body="All of it")


async def test_quick_add_keeps_its_title_and_adds_once_when_an_answer_is_lost(board, server, phone):
    allow_errors(phone, "ERR_FAILED")
    await board.add("Earlier")
    await open_board(phone)
    title = phone.get_by_label("Title of a new task")
    await title.fill("Ship it")
    await phone.get_by_label("Profile of the new task").select_option("puppet")

    async def lose_the_answer(route):
        await route.fetch()
        await route.abort()

    await phone.route("**/api/tasks", lose_the_answer, times=1)
    await title.press("Enter")
    await expect(ticket(lane(phone, "running"), "t2")).to_contain_text("Ship it")
    await expect(title).to_have_value("Ship it")
    await phone.reload()
    await open_board(phone)
    await expect(title).to_have_value("Ship it")
    await title.press("Enter")

    await expect(title).to_have_value("")
    assert await titles(server) == ["Earlier", "Ship it"]


async def test_a_long_press_drags_to_the_strip_or_opens_the_menu(board, phone):
    tasks = [await board.add(f"Task {number}") for number in range(15)]
    await open_board(phone)
    touch = await finger(phone)

    start, end = await middle(ticket(phone, tasks[3])), await middle(stop(phone, "blocked"))
    await touch("Start", start)
    await expect(phone.locator(".stop.target span")).to_have_text(["Triage", "Blocked", "Review"])
    for share in (0.2, 0.6, 1):
        await touch("Move", {axis: start[axis] + share * (end[axis] - start[axis]) for axis in "xy"})
    await expect(phone.locator(".ghost b")).to_have_text("Pause")
    await touch("End")

    await board.task(tasks[3], status="blocked", block_kind="paused")
    await expect(stop(phone, "blocked").locator("b")).to_have_text("1")
    await touch("Start", await middle(ticket(phone, tasks[0])))
    await expect(phone.locator(".ghost")).to_be_visible()
    await touch("End")
    await button(dialog(phone, "Task 0"), "Move to triage").tap()
    await board.task(tasks[0], status="triage")


async def test_a_swipe_scrolls_and_lifts_nothing(board, phone):
    tasks = [await board.add(f"Task {number}") for number in range(15)]
    await phone.clock.install()
    await phone.reload()
    await open_board(phone)
    # However slow the machine, no time passes between the touch and its first move.
    await phone.clock.pause_at(time.time() + 600)
    touch = await finger(phone)

    start = await middle(ticket(phone, tasks[4]))
    await touch("Start", start)
    for distance in (30, 90, 200):
        await touch("Move", {**start, "y": start["y"] - distance})
    await expect(lane(phone, "ready").locator(".lane-body")).not_to_have_js_property("scrollTop", 0)
    await phone.clock.run_for(2000)

    await expect(phone.locator(".ghost")).to_have_count(0)


async def test_a_mouse_drags_only_to_legal_columns_and_never_approves(board, desktop):
    task, work = await board.add("Loose end"), await in_review(board, "Work", "All good")
    await open_board(desktop)

    await carry(desktop, task, "running")
    await expect(desktop.locator(".ghost b")).to_have_text("Drop on a marked column")
    await desktop.mouse.up()
    await carry(desktop, task, "triage")
    await desktop.mouse.up()
    await expect(ticket(lane(desktop, "triage"), task)).to_be_visible()
    await carry(desktop, task, "ready")
    await desktop.mouse.up()
    await expect(ticket(lane(desktop, "ready"), task)).to_be_visible()
    await carry(desktop, work, "done")
    await desktop.mouse.up()

    await expect(dialog(desktop, f"Task {work}").locator(".state")).to_contain_text("All good")
    await board.task(work, status="review")
    moves = [event["kind"] for event in (await board.task(task))["events"]]
    assert moves == ["add", "ready", "triage", "unblock", "ready"]


async def test_a_task_that_moves_while_it_is_carried_holds_still_and_the_drop_is_refused(board, desktop):
    allow_errors(desktop, "status of 409")
    task = await board.add("Contested")
    await open_board(desktop)
    await carry(desktop, task, "triage")

    async with desktop.expect_response("**/api/tasks?per_status=50"):
        await board.order("pause", task)
    await expect(ticket(lane(desktop, "ready"), task)).to_be_visible()
    await desktop.mouse.up()

    await expect(desktop.locator(".toast")).to_contain_text("has moved since you looked")
    await expect(ticket(lane(desktop, "blocked"), task)).to_contain_text("Paused")


async def test_the_menu_asks_before_it_ends_a_worker(board, phone):
    task = await board.add("Busy", profile="puppet")
    await board.worker(task)
    await open_board(phone)
    await expect(ticket(phone, task).locator(".screen")).to_be_visible()

    async def pause(answer):
        await button(phone, f"Move {task}").tap()
        await button(dialog(phone, "Busy"), "Pause").tap()
        question = dialog(phone, f"Pause: {task}")
        await expect(question).to_contain_text("will be ended")
        await button(question, answer).tap()

    await pause("Cancel")
    await board.task(task, status="running")
    await pause("Pause")
    await board.released(task, block_kind="paused")


async def test_columns_are_paged_filtered_and_counted(board, desktop):
    for number in range(52):
        await board.add(f"Chore {number}")
    await board.add("Invoice", board="money", tenant="acme")
    await board.order("archive", await board.add("Old"))
    await board.order("pause", await board.add("Paused"))
    await board.order("block", await board.add("Stuck"), reason="Which one?")
    await in_review(board, "Work", "Done")
    await open_board(desktop)
    ready = lane(desktop, "ready").locator(".ticket")

    await expect(desktop.locator(".badge")).to_have_text("2 waiting for you")
    await expect(desktop.locator(".header .summary")).to_contain_text("2 tasks")
    await expect(ready).to_have_count(50)
    await button(desktop, "Show more (3)").click()
    await expect(ready).to_have_count(53)
    await desktop.get_by_label("Search tasks").fill("chore 5")
    await expect(ready.locator(".ticket-title")).to_have_text(["Chore 5", "Chore 50", "Chore 51"])
    await desktop.get_by_label("Search tasks").fill("")
    await desktop.get_by_role("checkbox", name="Archived").check()
    await expect(lane(desktop, "archived")).to_contain_text("Old")
    await desktop.get_by_role("combobox", name="Tenant").select_option("acme")
    await expect(desktop.locator(".ticket-title")).to_have_text(["Invoice"])

    await desktop.get_by_label("Title of a new task").fill("Receipt")
    await desktop.keyboard.press("Enter")
    await expect(desktop.locator(".ticket-title")).to_have_text(["Invoice", "Receipt"])


async def test_the_keyboard_selects_moves_opens_and_adds(board, desktop):
    await board.add("Aside", triage=True)
    await board.add("One")
    task = await board.add("Two")
    await open_board(desktop)
    press = desktop.keyboard.press

    for key in ("ArrowDown", "ArrowRight", "ArrowDown", "."):
        await press(key)
    await button(dialog(desktop, "Two"), "Pause").press("Enter")
    await expect(button(lane(desktop, "blocked"), "Two")).to_be_focused()
    await press("Enter")
    await expect(dialog(desktop, f"Task {task}")).to_contain_text("Paused")
    await press("Escape")
    await expect(button(desktop, "Two")).to_be_focused()
    await press("n")
    await desktop.keyboard.type("n/j?\n")

    await board.task("t4", title="n/j?")


async def test_a_damaged_database_is_said_once(board, server, open_page):
    await board.add("Lost")
    await server.stop()
    (server.state / "board.db").write_bytes(b"not a database" * 500)
    await server.start()
    refusal = await server.call("GET", "/api/tasks")
    page = await open_page()
    allow_errors(page, "status of 503")

    async with page.expect_response("**/api/board/stats"):
        await button(page, "Board").tap()

    await expect(page.get_by_text(refusal.json["message"])).to_have_count(1)
