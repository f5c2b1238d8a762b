import { addSettingsSection } from "../core/registry.js";

addSettingsSection({ title: "Receipts", order: 95, load: () => import("./receipts.js") });
