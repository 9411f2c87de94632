import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        { selector: "TemplateLiteral TemplateLiteral", message: "The minifier cannot read nested templates." },
      ],
    },
  },
  { files: ["blockenv/web/static/page/**", "blockenv/web/static/screenshot/**"], languageOptions: { globals: globals.browser } },
  // The engine and the hint have no DOM: they may use only what Node has too.
  {
    files: ["blockenv/web/static/engine/**", "blockenv/web/static/hint/**"],
    languageOptions: { globals: globals["shared-node-browser"] },
  },
  { files: ["blockenv/web/static/hint/worker.js"], languageOptions: { globals: globals.worker } },
  { files: ["blockenv/web/static/service-worker.js"], languageOptions: { globals: globals.serviceworker } },
];
