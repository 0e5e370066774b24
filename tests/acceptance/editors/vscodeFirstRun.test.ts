/** A new user's first minutes, in order: no server yet, in a folder that is not trusted. */

import assert from "node:assert/strict";
import { becomes, shows } from "./support/eventually";
import { sample } from "./support/paths";
import { vscodeSuite } from "./support/vscodeSuite";

const test = await vscodeSuite({ isTrusted: false });

test("with no server, the extension installs the wheel that it carries", async (code) => {
  await code.open("text.py");
  await becomes(code.status, "Slice: no server");
  await shows(code.notifications, /Install it .*about \d+ MB/);
  await code.clickButton("Install");
  await shows(code.notifications, /Installing the Slice server/);
  await shows(code.status, /Slice: restricted/, 300_000);
});

test("in an untrusted folder reading works, and nothing runs or generates", async (code) => {
  await code.open("text.py");
  await code.hover(1, 6, /Contract of repeat/);
  await becomes(code.tinted, "times must be positive.");
  const offered = await code.actions(2, 45, "Add missing guards");
  assert.equal(offered, "Add missing guards\nIgnore this finding");
  assert.equal(await code.lenses(), "");
});

test("trusting the folder brings the examples", async (code) => {
  await code.grantTrust();
  await code.clickLens("Run 2 examples");
  await shows(code.lenses, /2 passed/);
});

test("the model runtime is not installed without a yes to its size", async (code) => {
  await code.open("billing.py");
  await code.runAction(1, 6, "Generate guarded implementation");
  await shows(code.dialog, /Install the model runtime\?.*about [\d.]+ GB/s);
  await code.clickButton("Cancel");
  await becomes(code.dialog, "");
  assert.equal(await code.notifications(), "");
  assert.equal(await code.text(), sample("billing.py"));
});
