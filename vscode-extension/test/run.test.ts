import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../src/run";

test("arguments reach the program as they are", async () => {
  const lines: string[] = [];
  const args = ["--print", "process.argv[1]", "a b $HOME [local]"];
  await run(process.execPath, args, { onLine: (line) => lines.push(line) });
  assert.deepEqual(lines, ["a b $HOME [local]"]);
});

test("a failure is explained by the last line of error output", async () => {
  const script = "console.error('retrying\\nno space left\\n'); process.exitCode = 1";
  await assert.rejects(run(process.execPath, ["--eval", script]), { message: "no space left" });
});

test("a run can be cancelled", async () => {
  const abort = new AbortController();
  const script = "console.log('started'); setTimeout(() => {}, 60_000)";
  const watcher = { onLine: () => abort.abort(), signal: abort.signal };
  await assert.rejects(run(process.execPath, ["--eval", script], watcher), { name: "AbortError" });
});
