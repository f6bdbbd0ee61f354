// Run from the root of the checkout, so that it takes in the page, the replays and these tests.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "prefer-const": ["error", { destructuring: "all" }] },
  },
  { files: ["crates/games/**"], languageOptions: { sourceType: "script" } },
  { files: ["crates/studio/browser/**"], languageOptions: { globals: globals.node } },
];
