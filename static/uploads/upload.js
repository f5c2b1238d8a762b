/** @import { ReplyBox } from "../core/types.js" */
import { api, cardPath } from "../core/api.js";
import { button, h, setText } from "../core/dom.js";
import { openDialog } from "../core/overlays.js";
import { draftOf } from "../sheet/drafts.js";

const SIZE_LIMIT = 25 * 1024 * 1024;
/** A quick upload needs no dialog, which would close the keyboard. */
const QUIET_MS = 400;

/** @param {File[]} files */
export function refuseLarge(files) {
  const large = files.find(({ size }) => size > SIZE_LIMIT);
  if (large) throw new Error(`${large.name} is over 25 MB. Send a smaller file.`);
}

/** Stores the files where the card's session runs, and puts their paths in its reply box. @param {File[]} files @param {ReplyBox} box */
export async function attach(files, box) {
  refuseLarge(files);
  const stop = new AbortController();
  const status = h("p", { class: "grow", role: "status" });
  let close = () => {};
  const waiting = setTimeout(() => {
    const content = [status, button("Cancel", () => close())];
    ({ close } = openDialog({ title: `Sending to ${box.card.name}`, content, onClose: () => stop.abort() }));
  }, QUIET_MS);
  const paths = [];
  try {
    for (const file of files) {
      const count = files.length > 1 ? `${paths.length + 1} of ${files.length}: ` : "";
      setText(status, `${count}${file.name}, ${(file.size / 2 ** 20).toFixed(1)} MB…`);
      // Only the extension is kept, and an address can end up in a proxy's log.
      const name = encodeURIComponent(/\.\w+$/.exec(file.name)?.[0] ?? "");
      paths.push((await api("POST", cardPath(box.card.id, `uploads?name=${name}`), file, { signal: stop.signal })).text);
    }
  } catch (error) {
    if (!stop.signal.aborted) throw error;
  } finally {
    clearTimeout(waiting);
    close();
    // Agents take a path that opens a message for a slash command, or rewrite it.
    const lead = draftOf(box.card.id).trim() ? " " : box.card.agent ? "See " : "";
    if (paths.length) box.insert(`${lead}${paths.join(" ")} `);
  }
}
