"""Finding things on the Board tab."""

from playwright.async_api import expect


async def open_board(page):
    await page.get_by_role("navigation", name="Views").get_by_role("button", name="Board").click()
    await page.locator(".ticket").first.wait_for()


def lane(page, status):
    return page.locator(f'.lane[data-status="{status}"]')


def stop(page, status):
    """A column's place in the phone's strip."""
    return page.locator(f'.stop[data-status="{status}"]')


def ticket(within, task):
    return within.locator(f'.ticket[data-task="{task}"]')


def dialog(page, name):
    return page.get_by_role("dialog", name=name, exact=True)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


async def open_task(page, task):
    """Its drawer, by the link that a push carries."""
    await page.evaluate("(task) => { location.hash = `task=${task}` }", task)
    drawer = dialog(page, f"Task {task}")
    await expect(drawer.locator(".task-title")).to_be_visible()
    return drawer


async def in_review(board, title, summary, **metadata):
    task = await board.add(title)
    await board.order("complete", task, summary=summary, metadata=metadata)
    return task


async def middle(locator):
    box = await locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
