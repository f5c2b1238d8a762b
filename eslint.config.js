import js from "@eslint/js";
import globals from "globals";

const MARKUP = "Pane text is untrusted: build nodes with h() instead of parsing markup.";

export default [
  { ignores: ["static/vendor/", ".venv/", "server/", "src/", "build/", "dist/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-var": "error",
      "prefer-const": "error",
      "no-eval": "error",
      "no-implied-eval": "error",
    },
  },
  { ignores: ["static/**"], languageOptions: { globals: globals.node } },
  {
    files: ["static/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-console": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: MARKUP })),
      ],
    },
  },
  {
    files: ["static/**/*worker.js"],
    languageOptions: { sourceType: "script", globals: globals.serviceworker },
  },
];
