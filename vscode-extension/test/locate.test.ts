import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { locateServer } from "../src/locate";
import { programIn } from "../src/paths";

const root = mkdtempSync(path.join(tmpdir(), "slice-locate-"));
after(() => rmSync(root, { recursive: true }));

function serverIn(name: string, mode = 0o755): string {
  mkdirSync(path.join(root, name));
  const program = programIn(path.join(root, name), "slice-lsp");
  writeFileSync(program, "", { mode });
  return program;
}

const [named, selected, onPath, server] = [
  serverIn("named"),
  serverIn("selected"),
  serverIn("on-path"),
  serverIn("own"),
];
const interpreter = path.join(root, "selected", "python");
const searchPath = path.dirname(onPath);
const own = { server, edition: "light" } as const;

test("the setting comes first, then the interpreter, PATH and the extension's own", async () => {
  assert.equal(await locateServer({ setting: named, interpreter, searchPath, own }), named);
  assert.equal(await locateServer({ interpreter, searchPath, own }), selected);
  assert.equal(await locateServer({ searchPath, own }), onPath);
  assert.equal(await locateServer({ own }), server);
  assert.equal(await locateServer({}), undefined);
});

test("the extension's own server yields only to the setting once it has the runtime", async () => {
  const places = { interpreter, searchPath, own: { server, edition: "local" } } as const;
  assert.equal(await locateServer(places), server);
  assert.equal(await locateServer({ ...places, setting: named }), named);
});

test("a bare name in the setting is looked up on PATH", async () => {
  assert.equal(await locateServer({ setting: "slice-lsp", interpreter, searchPath }), onPath);
});

test("a wrong setting is an error, even where another server would do", async () => {
  for (const setting of [root, serverIn("unrunnable", 0o644), path.relative(".", named)]) {
    await assert.rejects(locateServer({ setting, searchPath }), /slice\.serverPath is /);
  }
});

test("a relative entry of PATH is skipped", async () => {
  assert.equal(await locateServer({ searchPath: path.relative(".", searchPath) }), undefined);
});
