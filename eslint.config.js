import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Text from a report must stay text: build nodes with dom.js.",
}));

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-restricted-properties": ["error", ...markupSinks] } },
];
