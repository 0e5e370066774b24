import assert from "node:assert/strict";
import { test } from "node:test";
import { modelKey, modelSelector, type Turn, withoutSystemRole } from "../src/completion";

test("a model whose id has a slash is found again by its key", () => {
  const model = { vendor: "openrouter", id: "qwen/coder" };
  assert.deepEqual(modelSelector(modelKey(model)), model);
});

test("the instruction joins the user's first turn, and later turns stay apart", () => {
  const later: Turn[] = [
    { role: "assistant", content: "pass" },
    { role: "user", content: "Again." },
  ];
  const turns = withoutSystemRole([
    { role: "system", content: "Write code." },
    { role: "user", content: "def f():" },
    ...later,
  ]);
  assert.deepEqual(turns, [{ role: "user", content: "Write code.\n\ndef f():" }, ...later]);
});
