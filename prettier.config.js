import { readFileSync } from "node:fs";
import { createFromBuffer } from "@dprint/formatter";
import { format } from "prettier";

const printWidth = 120;

const markup = createFromBuffer(readFileSync(new URL(import.meta.resolve("dprint-plugin-markup/plugin.wasm"))));
markup.setConfig(
  { lineWidth: printWidth, indentWidth: 2 },
  { doctypeKeywordCase: "lower", preferAttrsSingleLine: true },
);

// Prettier's own HTML parser cannot read template tags among attributes, and markup_fmt can.
// It picks the syntax by the file's extension.
const formatTemplate = (fileText) => markup.formatText({ filePath: "template.jinja", fileText });

// Without comments and semicolons, which the SQL plugin may move or add.
const tokens = (sql) =>
  (sql.match(/--.*|\/\*[^]*?\*\/|'[^']*'|"[^"]*"|\w+|[^\s;]/g) ?? [])
    .filter((token) => !/^(--|\/\*)/.test(token))
    .map((token) => (/^\w/.test(token) ? token.toUpperCase() : token));

async function formatSql(sql) {
  // The plugin cannot parse WITHIN GROUP, so it is shown a window, which has the same shape.
  const disguised = await format(sql.replace(/WITHIN GROUP \(/g, "OVER (within_group "), {
    printWidth,
    plugins: ["prettier-plugin-sql-cst"],
    parser: "postgresql",
    sqlParamTypes: ["$nr"],
    sqlExperimentalPlpgsql: true,
    sqlCanonicalSyntax: false,
    sqlFinalSemicolon: false,
    sqlLiteralCase: "preserve",
    sqlTypeCase: "preserve",
  });
  const formatted = disguised.replace(/OVER \((\s*)within_group\s+/g, "WITHIN GROUP ($1");

  // It drops brackets that it thinks are idle, even in count(DISTINCT (a, b)). Write ROW(a, b) there.
  const [before, after] = [tokens(sql), tokens(formatted)];
  const changed = [...before, undefined].findIndex((token, index) => token !== after[index]);
  if (changed >= 0) {
    const place = before.slice(Math.max(0, changed - 5), changed + 5).join(" ");
    throw new Error(`Formatting would change more than the layout. Reword the SQL near: ${place}`);
  }
  return formatted;
}

const parser = (formatter) => ({
  astFormat: "finished",
  parse: async (source) => ({ text: await formatter(source) }),
  locStart: () => 0,
  locEnd: () => 0,
});

export default {
  printWidth,
  plugins: [
    {
      parsers: { askama: parser(formatTemplate), sql: parser(formatSql) },
      printers: { finished: { print: (path) => path.node.text } },
    },
  ],
  overrides: [
    { files: "templates/**/*.{html,svg}", options: { parser: "askama" } },
    { files: "*.sql", options: { parser: "sql" } },
  ],
};
