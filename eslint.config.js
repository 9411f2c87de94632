import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["web/static/page/**", "web/static/screenshot/**"], languageOptions: { globals: globals.browser } },
  // The engine and the hint have no DOM: they may use only what Node has too.
  {
    files: ["web/static/engine/**", "web/static/hint/**"],
    languageOptions: { globals: globals["shared-node-browser"] },
  },
  { files: ["web/static/hint/worker.js"], languageOptions: { globals: globals.worker } },
  { files: ["web/static/service-worker.js"], languageOptions: { globals: globals.serviceworker } },
];
