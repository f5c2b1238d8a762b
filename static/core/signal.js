/**
 * Something that can be listened to. `on` returns the way to stop.
 * @template [T=void]
 */
export class Signal {
  /** @type {Set<(value: T) => unknown>} */
  #listeners = new Set();

  /** @param {(value: T) => unknown} listener */
  on(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** @param {T} value */
  emit(value) {
    for (const listener of [...this.#listeners]) {
      try {
        listener(value);
      } catch (error) {
        // One broken listener must not keep a question from the others.
        reportError(error);
      }
    }
  }
}
