/** The server in a real Neovim, which counts columns in bytes and applies stale edits. */

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { becomes, shows } from "./support/eventually";
import { Neovim } from "./support/neovim";
import { sample } from "./support/paths";
import { RIGHT_BODY, ScriptedModel } from "./support/scriptedModel";

const GENERATE = "Generate guarded implementation";

const model = await ScriptedModel.start();
const neovim = new Neovim({
  SLICE_BASE_URL: model.settings.baseUrl,
  SLICE_MODEL: model.settings.model,
});
after(async () => {
  await neovim.stop();
  model.stop();
});

test("K shows the contract", async () => {
  await neovim.open("text.py");
  await neovim.type("K");
  await shows(neovim.floatingText, /times must be positive.*times > 0.*not enforced/s);
});

test("diagnostics cover the right text after an emoji and Korean", async () => {
  await neovim.open("text.py");
  await neovim.type("2GfSiSay 🎉 or 안녕. <Esc>");
  await neovim.type("A limit must be even.<Esc>1G0f)i, limit<Esc>");
  await shows(neovim.diagnostics, /^contract-only: limit must be even\.$/m);
  assert.match(await neovim.diagnostics(), /^contract-only: times must be positive\.$/m);
});

test("the quick fix adds the guard and clears its diagnostic", async () => {
  await neovim.open("text.py");
  await shows(neovim.diagnostics, /^unenforced-condition: .*positive/m);
  await neovim.runAction("Add missing guards");
  await shows(neovim.text, /assert times > 0/);
  await becomes(neovim.diagnostics, "contract-only: times must be positive.");
});

test("an action runs the examples, and marks the one that fails", async () => {
  await neovim.open("text.py");
  await neovim.type("12G");
  await neovim.runAction("Run 3 examples");
  await shows(neovim.diagnostics, /^failing-example: .*initials\("ada lovelace"\)/m);
});

test("grx runs the lens", async () => {
  await neovim.open("text.py");
  await shows(neovim.lenses, /Run 2 examples/);
  await neovim.type("grx");
  await shows(neovim.lenses, /2 passed/);
});

test("the edit follows the function while the user types above it", async () => {
  await neovim.open("billing.py");
  await neovim.runAction(GENERATE);
  await model.asked();
  await neovim.type("ggOTIP = 0.15<CR><CR><Esc>");
  const typed = `TIP = 0.15\n\n\n${sample("billing.py")}`;
  assert.equal(await neovim.text(), typed);

  await model.answer(RIGHT_BODY);
  const text = await shows(neovim.text, /assert .*return round\(total \/ people, 2\)/s);
  assert(text.includes(typed), text);
  await shows(neovim.messages, /2 of 2 examples passed/);
  await neovim.type("u");
  assert.equal(await neovim.text(), typed);
});

test("nothing is applied if the function itself was changed meanwhile", async () => {
  await neovim.open("billing.py");
  await neovim.runAction(GENERATE);
  await model.asked();
  await neovim.type("ggf)i, tip<Esc>");
  await model.answer(RIGHT_BODY);
  await shows(neovim.messages, /split_bill was edited meanwhile/);
  assert.equal(await neovim.text(), sample("billing.py").replace("people)", "people, tip)"));
});
