/** @import { ReplyBox } from "../core/types.js" */
import { h } from "../core/dom.js";
import { attempt } from "../core/overlays.js";
import { addReplyTool } from "../core/registry.js";

// Safari can lose the choice made in a picker whose input is not in the page.
const picker = h("input", { type: "file", multiple: true, hidden: true });

/** @param {File[]} files @param {ReplyBox} box */
const onFiles = async (files, box) => (await import("./upload.js")).attach(files, box);

addReplyTool({
  label: "Attach an image or file",
  icon: "m19 11.5-7 7a4.6 4.6 0 0 1-6.5-6.5l7-7a3.1 3.1 0 0 1 4.4 4.4l-7 7a1.5 1.5 0 0 1-2.2-2.2L14 8",
  onFiles,
  run(box) {
    picker.value = "";
    picker.onchange = () => attempt(() => onFiles([...(picker.files ?? [])], box));
    document.body.appendChild(picker).click();
  },
});
