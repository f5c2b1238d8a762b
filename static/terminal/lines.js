// Sends the text box's lines and the shortcuts. They are written while looking elsewhere, and end in an Enter
// that would approve any dialog, so unlike single keys they go only to what they were written for.
/** @import { Card } from "../core/types.js" */
import { toast } from "../core/overlays.js";
import { deliveryOf, sendReply } from "../sheet/replies.js";

/** What would read a line. A shell is the same reader from one command to the next. @param {Card} card */
export const readerOf = (card) => (card.ask || card.secret || card.unsure ? card.fingerprint : card.agent);

/** Elsewhere a shortcut would answer a dialog, pass for a password or run as a command. @param {Card} card */
export const takesShortcuts = (card) => !card.ask && !card.unsure && !card.secret && ["wait", "work"].includes(card.state);

/**
 * @param {Card} card
 * @param {string} text
 * @param {{type: (key: string) => void, paste: (text: string, enter: boolean) => Promise<boolean>}} terminal
 * @returns {Promise<boolean>} Whether it arrived.
 */
export async function sendLine(card, text, { type, paste }) {
  const { ask, agent } = card;
  if (text && ask && (agent || ask.selected !== null || ask.blocked)) {
    toast("Typed without Enter, which would choose whatever is highlighted.");
    // A menu takes a digit as a key, and ignores it in a paste.
    if (text.length > 1) return paste(text, false);
    type(text);
    return true;
  }
  if (!text.trim() || !agent || !card.accepts_text || card.draft) return paste(text, true);
  // An agent can open a dialog at any moment, and only the server's guard is quick enough for that.
  const outcome = await sendReply(card, { text });
  if (outcome !== "seen") toast(deliveryOf(card.id).warning ?? "Not sent. Check the screen, and send it again.");
  return outcome === "seen";
}
