// All that loads while there is no board.
import { attempt } from "../core/overlays.js";
import { addSettingsSection } from "../core/registry.js";
import { onTopic } from "../core/store.js";

addSettingsSection({ title: "Task board", load: () => import("./settings.js") });
onTopic("board", () => attempt(() => import("./tab.js")));
