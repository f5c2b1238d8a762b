"""Cards far from view are drawn lazily, and none of that shows."""

from playwright.async_api import expect

from tests.browser.pages import PANES, card
from tests.harness.waiting import eventually

PULSING_PLACES = """() => document.getAnimations()
    .filter(({ animationName, playState }) => animationName === "halo" && playState === "running")
    .map(({ effect }) => [...document.querySelectorAll(".card")].indexOf(effect.target.closest(".card")))"""
# A resting card that is too short for its contents, or too tall, would move the sheet on coming into view.
FITS_ITS_CONTENTS = """(card) => {
    const gap = card.getBoundingClientRect().bottom - card.querySelector(".panel").getBoundingClientRect().bottom;
    return card.matches(".resting") && Math.abs(gap - parseFloat(getComputedStyle(card).paddingBottom)) < 1;
}"""


async def crowd(tmux, page):
    """Questions enough to push whatever follows them far out of view."""
    for number in range(8):
        tmux.agent(f"asks-{number}", "run: make")
    await expect(page.locator(".urgent .panel")).to_have_count(8)


async def test_a_far_tile_is_filled_ahead_and_is_current_once_in_view(tmux, server, phone):
    await crowd(tmux, phone)
    tmux.replay("far", PANES / "claude" / "v21-work-todos-120x40.ansi")
    shell = tmux.session("shell")
    await expect(card(phone, "far").locator(".rows .words").first).to_be_attached()
    await expect(card(phone, "far")).to_contain_class("resting")

    tmux("send-keys", "-t", shell, "-l", "typed-out-of-view")
    await tmux.shows(shell, "typed-out-of-view")
    await card(phone, "shell").evaluate("(card) => card.scrollIntoView()")

    await expect(card(phone, "shell").get_by_text("typed-out-of-view")).to_be_visible()
    await expect(card(phone, "far").locator(".rows .words").first).to_be_visible()


async def test_a_far_question_keeps_its_true_height_as_the_page_narrows(tmux, phone):
    await crowd(tmux, phone)
    tmux.agent("z-far", "run: echo " + "word " * 12)
    await expect(card(phone, "z-far").locator(".subject")).to_contain_text("word")
    far = card(phone, "z-far")
    await eventually(lambda: far.evaluate(FITS_ITS_CONTENTS))
    before = await far.evaluate("(card) => card.offsetHeight")

    await phone.set_viewport_size({"width": 280, "height": 844})

    await eventually(lambda: far.evaluate("(card, before) => card.offsetHeight > before", before))
    await eventually(lambda: far.evaluate(FITS_ITS_CONTENTS))


async def test_only_the_halos_in_sight_pulse(tmux, phone):
    await crowd(tmux, phone)

    async def only_pulsing_end(place):
        pulsing = await phone.evaluate(PULSING_PLACES)
        return {0, 7} & set(pulsing) == {place} and len(pulsing) <= 4

    await eventually(lambda: only_pulsing_end(0))
    await phone.evaluate("scrollTo(0, document.body.scrollHeight)")
    await eventually(lambda: only_pulsing_end(7))
