/** ESLint's rules for cycles pass over `import type`, which ties two files just as much. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

const SOURCE = path.join(__dirname, "../src");

function follow(name: string, trail: string[]): void {
  assert(!trail.includes(name), `a cycle: ${[...trail, name].join(" -> ")}`);
  const text = readFileSync(path.join(SOURCE, `${name}.ts`), "utf8");
  for (const [imported] of text.matchAll(/(?<= from "\.\/)\w+/g))
    follow(imported, [...trail, name]);
}

test("no module imports itself, even through others or only for types", () => {
  for (const file of readdirSync(SOURCE)) follow(path.basename(file, ".ts"), []);
});
