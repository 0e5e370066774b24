/** Daily use of the built package, in a trusted folder of a real VS Code. */

import assert from "node:assert/strict";
import { after } from "node:test";
import { becomes, shows } from "./support/eventually";
import { sample } from "./support/paths";
import { SELECTED_ENVIRONMENT } from "./support/pythonExtension";
import { REPAIRS, RIGHT_BODY, ScriptedModel, WRONG_BODY } from "./support/scriptedModel";
import { vscodeSuite } from "./support/vscodeSuite";

const GENERATE = "Generate guarded implementation";

const model = await ScriptedModel.start();
after(() => model.stop());

const test = await vscodeSuite({
  hasPythonExtension: true,
  settings: {
    "slice.model": model.settings.model,
    "slice.baseUrl": model.settings.baseUrl,
  },
  files: {
    // Were the first three heeded, no server would start and no request would reach the model.
    ".vscode/settings.json": JSON.stringify({
      "slice.serverPath": "from-the-workspace",
      "slice.model": "from-the-workspace",
      "slice.baseUrl": `${model.settings.baseUrl}/from-the-workspace`,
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

test("a contract-only sentence is marked from its first word to its last", async (code) => {
  await code.open("text.py");
  await becomes(code.tinted, "times must be positive.");
  await becomes(() => code.squiggles("hint"), 1);
  await code.hover(2, 45, /contract only/);
});

test("examples that pass say so in the lens", async (code) => {
  await code.open("text.py");
  await code.clickLens("Run 2 examples");
  await shows(code.lenses, /2 passed/);
  assert.equal(await code.squiggles("error"), 0);
});

test("a failing example is marked on its line until the next edit", async (code) => {
  await code.open("text.py");
  await code.clickLens("Run 3 examples");
  await shows(code.lenses, /1 of 3 failed/);
  await code.hover(19, 12, /expected 'AL', got 'al'/);
  assert.notEqual(await code.squiggles("error"), 0);

  await code.goTo(22, 100);
  await code.page.keyboard.insertText(".upper()");
  await becomes(() => code.squiggles("error"), 0);
  await code.runCommand("Slice: Run Examples");
  await shows(code.lenses, /3 passed/);
});

test("an untitled buffer's examples run in the selected interpreter", async (code) => {
  await code.openUntitled("Python");
  await code.paste(`import os, sys

def environment():
    """Name the environment.

    >>> environment()
    '${SELECTED_ENVIRONMENT}'
    """
    return os.path.basename(sys.prefix)
`);
  await code.clickLens("Run 1 example");
  await shows(code.lenses, /1 passed/);
  await code.discardEditor();
});

test("contract tests open in a new file", async (code) => {
  await code.open("text.py");
  await code.goTo(2, 10);
  await code.runCommand("Slice: Write Contract Tests");
  await shows(code.text, /Contract tests: inputs just inside/);
  await code.discardEditor();
});

test("a notebook cell is read and guarded", async (code) => {
  await code.openFirstCell("analysis.ipynb");
  await becomes(code.tinted, "n must be even.");
  await code.runCommand("Slice: Add Missing Guards");
  await shows(code.text, /if n % 2.*:\n +raise ValueError/);
  await code.discardEditor();
});

test("the quick fix adds a guard in the workspace's style", async (code) => {
  await code.open("text.py");
  await code.runAction(2, 45, "Add missing guards");
  await shows(code.text, /if .*times.*:\n +raise ValueError\(.*times.*\n+ +return " "\.join/);
  await becomes(() => code.squiggles("info"), 0);
});

test("a generation reports its evidence, and undoes in one step", async (code) => {
  await code.open("billing.py");
  await code.runAction(1, 6, GENERATE);
  await model.answer(RIGHT_BODY);
  await shows(code.notifications, /2 of 2 examples passed; 3 guards added/);
  await shows(code.text, /raise TypeError.*return round\(total \/ people, 2\)$/s);
  assert.equal(model.lastRequest?.url, "/v1/chat/completions");

  await code.page.keyboard.press("Control+Z");
  await becomes(code.text, sample("billing.py"));
  await code.runCommand("Slice: Show Log");
  await shows(code.output, /candidate 1 of 5/);
  await code.runCommand("View: Toggle Panel Visibility");
});

test("Cancel hangs up on the model and changes nothing", async (code) => {
  await code.open("billing.py");
  await code.runAction(1, 6, GENERATE);
  await model.asked();
  await shows(code.notifications, /Generating split_bill.*0 of 5/);
  await code.hover(1, 6, /Contract of split_bill/);

  await code.clickButton("Cancel");
  await model.abandoned();
  await becomes(code.notifications, "");
  assert.equal(await code.text(), sample("billing.py"));
});

test("a body that fails an example is applied only on request", async (code) => {
  await code.open("billing.py");
  await code.runAction(1, 6, GENERATE);
  await model.answer(WRONG_BODY);
  await model.answer(WRONG_BODY, REPAIRS);
  await shows(code.notifications, /fails 1 of 2 examples/);
  assert.equal(await code.text(), sample("billing.py"));

  await code.clickButton("Apply anyway");
  await shows(code.text, /return total \/ people$/);
});

test("a key from the secret store reaches the model server", async (code) => {
  await code.open("billing.py");
  await code.runCommand("Slice: Set API Key");
  await code.askedFor("API key");
  await code.answer("key-for-the-test");
  await shows(code.notifications, /key is saved/);
  await code.runCommand("Slice: Generate Guarded Implementation");
  await model.answer(RIGHT_BODY);
  assert.equal(model.lastRequest?.headers.authorization, "Bearer key-for-the-test");
  await shows(code.text, /return round/);
});

test("the default model is not downloaded without a yes to its size", async (code) => {
  await code.open("double.py");
  await code.runCommand("Slice: Choose Model");
  await code.askedFor("Which model");
  await code.answer("", "The default model");
  await shows(code.status, /Qwen/);

  await code.runAction(1, 6, GENERATE);
  await shows(code.dialog, /Download Qwen.*about \d\.\d GB/s);
  await code.clickButton("Cancel");
  await becomes(code.dialog, "");
  assert.equal(await code.notifications(), "");
});
