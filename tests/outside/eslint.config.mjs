import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  { files: ["map/*.js"], languageOptions: { sourceType: "script" } },
  {
    files: ["apply_page/*.js", "map/*.js"],
    languageOptions: { globals: { ...globals.browser, chrome: "readonly" } },
    rules: {
      "no-restricted-properties": [
        "error",
        ...markupSinks.map((property) => ({ property, message: "Titles must stay text." })),
        { property: "removeTree", message: "The page never deletes a link." },
      ],
    },
  },
];
