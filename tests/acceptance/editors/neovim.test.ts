/** The server in a real Neovim, which counts columns in bytes and applies stale edits. */

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { becomes, shows } from "./support/eventually";
import { Neovim } from "./support/neovim";
import { sample, write } from "./support/paths";
import { RIGHT_BODY, ScriptedModel } from "./support/scriptedModel";

const GENERATE = "Generate guarded implementation";
const QUANTILES = "violating-call: statistics.quantiles([1, 2, 3], n=0)";

const model = await ScriptedModel.start();
const neovim = new Neovim({
  SLICE_BASE_URL: model.baseUrl,
  SLICE_MODEL: model.name,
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

test("a call into the standard library is held to its checks", async () => {
  await neovim.open("checkout.py");
  await becomes(neovim.diagnostics, QUANTILES);
  assert.match(await neovim.links(), /^statistics\.py:\d+$/m);
});

test("an unsaved edit to a callee rechecks its open caller", async () => {
  await neovim.open("checkout.py");
  await becomes(neovim.diagnostics, QUANTILES);
  await neovim.switchTo("text.py");
  await neovim.type(":2s/positive/at most 5/<CR>");
  await neovim.switchTo("checkout.py");
  await shows(neovim.diagnostics, /^violating-call: repeat\("ha", 7\)$/m);
  assert.match(await neovim.links(), /^text\.py:2$/m);
});

test("a callee that changes on disk is read again", async (context) => {
  context.after(() => write(neovim.project, "text.py", `${sample("text.py")}\n`));
  await neovim.open("checkout.py");
  await becomes(neovim.diagnostics, QUANTILES);
  write(neovim.project, "text.py", sample("text.py").replace("positive", "at most 5"));
  await shows(neovim.diagnostics, /^violating-call: repeat/m);
});

test("the quick fix adds the guard and clears its diagnostic", async () => {
  await neovim.open("text.py");
  await shows(neovim.diagnostics, /^unenforced-condition: .*positive/m);
  await neovim.runAction("Add missing guards");
  await shows(neovim.text, /assert times > 0/);
  await becomes(neovim.diagnostics, "contract-only: times must be positive.");
});

test("a quote opens a library's choices, and a misspelt one is fixed", async () => {
  const start = 'import numpy as np\n"🎉", np.pad([1], 1, mode=';
  write(neovim.project, "padding.py", start);
  await neovim.open("padding.py");
  await neovim.press('GA"');
  await shows(neovim.suggestions, /^empty .*\breflect\b/);
  await neovim.press("ref<C-n><C-y>)<Esc>");
  await becomes(neovim.text, `${start}"reflect")`);
  await neovim.type("Fex");
  await shows(neovim.diagnostics, /^violating-call: .*"reflct"/);
  await neovim.runAction('Fix the call: "reflect"');
  await becomes(neovim.text, `${start}"reflect")`);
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
  model.hold();
  await neovim.runAction(GENERATE);
  await model.asked();
  await neovim.type("ggOTIP = 0.15<CR><CR><Esc>");
  const typed = `TIP = 0.15\n\n\n${sample("billing.py")}`;
  assert.equal(await neovim.text(), typed);

  model.answer(RIGHT_BODY);
  const text = await shows(neovim.text, /assert .*return round\(total \/ people, 2\)/s);
  assert(text.includes(typed), text);
  await shows(neovim.messages, /2 of 2 examples passed/);
  await neovim.type("u");
  assert.equal(await neovim.text(), typed);
});

test("nothing is applied if the function itself was changed meanwhile", async () => {
  await neovim.open("billing.py");
  model.hold();
  await neovim.runAction(GENERATE);
  await model.asked();
  await neovim.type("ggf)i, tip<Esc>");
  model.answer(RIGHT_BODY);
  await shows(neovim.messages, /split_bill was edited meanwhile/);
  assert.equal(await neovim.text(), sample("billing.py").replace("people)", "people, tip)"));
});

test("a body that the user wrote is replaced only after a yes to the diff", async () => {
  await neovim.open("billing.py");
  await neovim.type("Go<C-u>    return 0<Esc>gg");
  model.answer(RIGHT_BODY);
  await neovim.willAnswer("Replace");
  await neovim.runAction(GENERATE);
  await shows(neovim.text, /return round/);
  assert.match(await neovim.messages(), /^- +return 0$.*^\+ +return round/ms);
});
