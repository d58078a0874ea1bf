const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  // The page joins its scripts into one module. Each says in comments which names it takes and gives.
  { files: ["tools/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["tools/**/page.js"], languageOptions: { sourceType: "module" } },
  { files: ["**/*.cjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
