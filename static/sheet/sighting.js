/** Whether the start of a text has been on screen. It can change above the top of the page, while the buttons below it look as they did. */
export class Sighting {
  wasSeen = true;
  /** @type {IntersectionObserver | undefined} */
  #observer;

  /** @param {Element | null} [start] Without one, there is nothing to see. */
  watch(start) {
    this.#observer?.disconnect();
    this.wasSeen = !start;
    if (!start) return;
    // The margin is the header, which covers the top of the page.
    this.#observer = new IntersectionObserver((seen) => (this.wasSeen ||= seen.some((each) => each.isIntersecting)), {
      rootMargin: "-52px 0px 0px",
    });
    this.#observer.observe(start);
  }
}
