import { h, iconButton } from "../core/dom.js";
import { VERBATIM } from "../sessions/form.js";
import { rules } from "./data.js";
import { choice, offer } from "./fields.js";

const FUNNEL = "M4 7h16M7 12h10M10 17h4";

/** On a phone they fold away behind a button, and folding clears them, so that none hides tasks unseen. @param {() => void} onChange */
export function taskFilters(onChange) {
  const search = h("input", { ...VERBATIM, type: "search", placeholder: "Search", "aria-label": "Search tasks", maxlength: 200 });
  const [board, tenant, profile] = ["Board", "Tenant", "Profile"].map((name) => choice([], "", { "aria-label": name, hidden: true }));
  const archived = h("input", { type: "checkbox" });
  const element = h(
    "form",
    { class: "task-filters", role: "search", oninput: onChange, onsubmit: (/** @type {Event} */ event) => event.preventDefault() },
    search,
    h("div", { class: "filter-choices" }, board, tenant, profile, h("label", { class: "check" }, archived, "Archived")),
  );
  const toggle = iconButton("Filters", FUNNEL, () => unfold(!element.classList.contains("unfolded")));
  toggle.classList.add("filter-toggle");
  toggle.ariaExpanded = "false";

  /** @param {boolean} open */
  function unfold(open) {
    element.classList.toggle("unfolded", open);
    toggle.ariaExpanded = `${open}`;
    if (open) return;
    search.value = board.value = tenant.value = profile.value = "";
    archived.checked = false;
    onChange();
  }
  element.addEventListener("input", () => unfold(true));

  return {
    element,
    toggle,
    values: () => ({ search: search.value.trim(), board: board.value, tenant: tenant.value, profile: profile.value, archived: archived.checked }),
    /** A filter shows once there is something to choose. @param {{boards: string[], tenants: string[]}} names */
    update({ boards, tenants }) {
      offer(board, [["", "All boards"], ...boards]);
      offer(tenant, [["", "All tenants"], ...tenants]);
      offer(profile, [["", "All profiles"], ...rules.profiles]);
      board.hidden = board.length < 3;
      tenant.hidden = tenant.length < 2;
      profile.hidden = profile.length < 2;
    },
    focus() {
      unfold(true);
      search.focus();
    },
  };
}
