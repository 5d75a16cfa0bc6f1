const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["probe/report/**"], languageOptions: { globals: globals.browser } },
];
