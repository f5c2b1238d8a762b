import { h } from "../core/dom.js";

const ADDRESS = /https?:\/\/[^\s<>"'`\u2500-\u259f\p{C}]+/giu;

/** Leaves off the sentence's punctuation, and brackets that the address did not open. @param {string} found */
function trimmed(found) {
  let end = found.length;
  const count = (/** @type {string} */ bracket) => found.split(bracket).length;
  /** @type {Record<string, number>} */
  const unopened = { ")": count(")") - count("("), "]": count("]") - count("[") };
  while (".,;:!?*".includes(found[end - 1]) || unopened[found[end - 1]]-- > 0) end--;
  return found.slice(0, end);
}

/** Text, with its http and https addresses as links that show exactly where they lead. @param {string} text */
export function withLinks(text) {
  const parts = [];
  let from = 0;
  for (const { 0: found, index } of text.matchAll(ADDRESS)) {
    const href = trimmed(found);
    parts.push(text.slice(from, index), h("a", { href, target: "_blank", rel: "noopener noreferrer" }, href));
    from = index + href.length;
  }
  return [...parts, text.slice(from)];
}
