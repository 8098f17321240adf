import js from "@eslint/js";
import globals from "globals";

export default [
  {ignores: ["clients/typescript/build/", "**/target/", "dist/", "data/", ".*/"]},
  js.configs.recommended,
  {
    languageOptions: {globals: {...globals.browser, CodeMirror: "readonly", SwaggerUIBundle: "readonly"}},
    rules: {eqeqeq: ["error", "smart"], "prefer-const": "error"},
  },
];
