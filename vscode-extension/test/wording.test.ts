import assert from "node:assert/strict";
import { test } from "node:test";
import { shortModelName, shownAddress, withoutLinks } from "../src/wording";

test("quoted text cannot become a link, and code is left alone", () => {
  assert.equal(
    withoutLinks("got [log](command:slice.showLog)"),
    "got [log] (command:slice.showLog)",
  );
  assert.equal(withoutLinks("got handlers[0](event)"), "got handlers[0](event)");
});

test("a model is named by its last part", () => {
  assert.equal(shortModelName("Qwen/Qwen2.5-Coder"), "Qwen2.5-Coder");
  assert.equal(shortModelName("C:\\models\\coder\\"), "coder");
  assert.equal(shortModelName("llama3:8b"), "llama3:8b");
});

test("an address is shown without its secrets", () => {
  assert.equal(shownAddress("https://me:p@ss@host.test/v1?key=1"), "https://host.test/v1");
  assert.equal(shownAddress("http://host.test/@team/v1"), "http://host.test/@team/v1");
});
