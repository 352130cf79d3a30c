import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/testdata/", "fixtures/", ".tools/", "bin/", "dist/", "report/", "render/page/web/echarts/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-shadow": "error" } },
  { ignores: ["render/page/web/"], languageOptions: { globals: globals.node } },
  { files: ["render/page/", "bench/"].map((folder) => `${folder}**/*.js`), languageOptions: { globals: globals.browser } },
  {
    files: ["render/page/web/js/*.js"],
    rules: {
      // Users' text must stay text.
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
      // web.go joins these modules by dropping each import line and each "export".
      "no-restricted-syntax": [
        "error",
        "ExportDefaultDeclaration",
        "ExportSpecifier",
        "ImportNamespaceSpecifier",
      ],
    },
  },
];
