/** One pass over the built package in a real VS Code. The other files go into the corners. */

import assert from "node:assert/strict";
import { after } from "node:test";
import { becomes, shows } from "./support/eventually";
import { sample } from "./support/paths";
import { RIGHT_BODY, ScriptedModel } from "./support/scriptedModel";
import { vscodeSuite } from "./support/vscodeSuite";

const model = await ScriptedModel.start();
after(() => model.stop());

const test = await vscodeSuite({
  hasPythonExtension: true,
  settings: {
    "slice.model": model.name,
    "slice.baseUrl": model.baseUrl,
  },
  files: {
    "median.py": "import statistics\nstatistics.quantiles([1, 2, 3], method=",
    "parcel.py": "import tariffs\n\ntariffs.duty(-1)\n",
    // Were the first three heeded, no server would start and no request would reach the model.
    ".vscode/settings.json": JSON.stringify({
      "slice.serverPath": "from-the-workspace",
      "slice.model": "from-the-workspace",
      "slice.baseUrl": `${model.baseUrl}/from-the-workspace`,
      "slice.style": "raise",
    }),
  },
});

test("the status bar names the user's model, and not the workspace's", async (code) => {
  await code.open("text.py");
  await becomes(code.status, "Slice: scripted");
});

test("the hover gives a condition, its check and whether it is enforced", async (code) => {
  await code.open("text.py");
  const hover = await code.hover(1, 6, /Contract of repeat/);
  assert.match(hover, /times must be positive.*times > 0.*not enforced/s);
});

test("calls into the standard library and the selected environment are checked", async (code) => {
  await code.open("checkout.py");
  await code.open("parcel.py");
  const problems = await code.showProblems();
  await shows(problems, /statistics\.py/);
  await shows(problems, /tariffs\.py/);
  await code.runCommand("View: Toggle Panel Visibility");
});

test("a quote opens a library's choices, and a misspelt one is fixed", async (code) => {
  const { keyboard } = code.page;
  await code.open("median.py");
  await keyboard.press("Control+End");
  await keyboard.type('"');
  await becomes(code.suggestions, "inclusive\nexclusive");
  await keyboard.type("ex");
  await becomes(code.suggestions, "exclusive");
  await keyboard.press("Enter");
  await shows(code.text, /method="exclusive"$/);
  await keyboard.press("Backspace");
  await keyboard.press("End");
  await keyboard.type(")");
  await shows(code.text, /method="exclusiv"\)$/);
  await code.runAction(2, 43, 'Fix the call: "exclusive"');
  await shows(code.text, /method="exclusive"\)$/);
});

test("an unsaved edit to a callee rechecks its open caller", async (code) => {
  await code.open("checkout.py");
  await becomes(() => code.squiggles("warning"), 1);
  await code.open("text.py");
  await code.goTo(2, 1);
  await code.page.keyboard.press("End");
  await code.page.keyboard.insertText(" times must be at most 5.");
  await code.open("checkout.py");
  await becomes(() => code.squiggles("warning"), 2);
  await code.hover(5, 2, /at most 5.*text\.py\(2, /s);
  await code.open("text.py");
});

test("a notebook cell sees the cells above it, and is guarded", async (code) => {
  await code.openFirstCell("analysis.ipynb");
  await becomes(code.tinted, "n must be even.");
  await becomes(() => code.squiggles("warning"), 1);
  // A guard that would break the call is held back, so the call is mended first.
  await code.clickLine("half(3)");
  await code.page.keyboard.press("ArrowLeft");
  await code.page.keyboard.insertText("0");
  await becomes(() => code.squiggles("warning"), 0);
  await code.clickLine("def half");
  await code.runCommand("Slice: Add Missing Guards");
  await shows(code.text, /if n % 2.*:\n +raise ValueError.*\n%time half\(4\)\nhalf\(30\)$/s);
  await code.discardEditor();
});

test("a generation reports its evidence, and undoes in one step", async (code) => {
  await code.open("billing.py");
  await code.runAction(1, 6, "Generate guarded implementation");
  model.answer(RIGHT_BODY);
  await shows(code.notifications, /2 of 2 examples passed; 3 guards added/);
  await shows(code.text, /raise TypeError.*return round\(total \/ people, 2\)$/s);
  assert.equal(model.requests.at(-1)?.url, "/v1/chat/completions");

  await code.page.keyboard.press("Control+Z");
  await becomes(code.text, sample("billing.py"));
  await code.runCommand("Slice: Show Log");
  await shows(code.output, /candidate 1 of/);
  await code.runCommand("View: Toggle Panel Visibility");
});
