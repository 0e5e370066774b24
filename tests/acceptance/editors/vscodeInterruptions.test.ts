/** What else a user does while a generation runs or a question waits, in a real VS Code. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";
import { becomes, shows } from "./support/eventually";
import { sample } from "./support/paths";
import { RIGHT_BODY, ScriptedModel, WRONG_BODY } from "./support/scriptedModel";
import { vscodeSuite } from "./support/vscodeSuite";
import type { Workbench } from "./support/workbench";

const GENERATE = "Slice: Generate Guarded Implementation";
const WAITING = "Slice: waiting for your answer";

const model = await ScriptedModel.start();
after(() => model.stop());

const test = await vscodeSuite({
  hasPythonExtension: true,
  settings: {
    "slice.model": model.name,
    "slice.baseUrl": model.baseUrl,
    "slice.trace.server": "verbose",
  },
  files: { "front.py": sample("billing.py"), "back.py": sample("billing.py") },
});

async function generate(code: Workbench, file: string): Promise<void> {
  await code.open(file);
  await code.goTo(2, 6);
  await code.runCommand(GENERATE);
}

async function startHeld(code: Workbench, file: string): Promise<void> {
  model.hold();
  await generate(code, file);
  await model.asked();
}

test("a key that is saved meanwhile stops nothing, is used next, and is in no log", async (code) => {
  await startHeld(code, "billing.py");
  await code.runCommand("Developer: Set Log Level");
  await code.answer("Trace", "Trace");
  await code.saveKey("first-secret");
  model.answer(WRONG_BODY);
  await becomes(code.status, WAITING);
  await code.saveKey("second-secret");
  await code.clickButton("Apply anyway");
  await shows(code.text, /return total \/ people$/);

  await code.runCommand("File: Revert File");
  model.answer(RIGHT_BODY);
  await generate(code, "billing.py");
  await shows(code.text, /return round/);
  assert.equal(model.requests.at(-1)?.headers.authorization, "Bearer second-secret");
  const search = ["-rh", "--include=Slice*.log", "", `${code.project}/../data/logs`];
  const log = execFileSync("grep", search, { encoding: "utf8", maxBuffer: Infinity });
  assert.match(log, /didChangeConfiguration[^]*"baseUrl"/);
  assert.doesNotMatch(log, /-secret/);
});

test("the body lands in a file that is renamed meanwhile", async (code) => {
  await startHeld(code, "front.py");
  await code.rename("front.py", "moved.py");
  model.answer(RIGHT_BODY);
  await shows(code.text, /return round/);
});

test("so it does if the renamed file's tab is in the background", async (code) => {
  await startHeld(code, "back.py");
  await code.open("text.py");
  await code.rename("back.py", "hidden.py");
  model.answer(RIGHT_BODY);
  await shows(code.notifications, /2 of 2 examples passed/);
  await code.open("hidden.py");
  await shows(code.text, /return round/);
});

test("the status bar shows that no code came, and a click says why", async (code) => {
  model.answer("I would rather not.");
  await generate(code, "billing.py");
  await becomes(code.status, "Slice: scripted failed");
  const failure = await shows(code.notifications, /^slice: .*usable[^\n]*$/);
  await code.runCommand("Notifications: Clear All Notifications");
  await becomes(code.notifications, "");
  await code.clickStatus();
  await becomes(code.notifications, failure);
});

test("the status bar shows a question that Esc has hidden, and a click brings it back", async (code) => {
  model.answer(WRONG_BODY);
  await generate(code, "billing.py");
  await shows(code.notifications, /fails 1 of 2 examples/);
  await code.page.keyboard.press("Escape");
  await becomes(code.notifications, "");
  await becomes(code.status, WAITING);
  await code.clickStatus();
  await code.clickButton("Apply anyway");
  await shows(code.text, /return total \/ people$/);
  await becomes(code.status, "Slice: scripted");
});

test("a restart says that it has ended the work, and so does the question's button", async (code) => {
  model.answer(WRONG_BODY);
  await generate(code, "billing.py");
  await becomes(code.status, WAITING);
  await code.runCommand("Slice: Restart Server");
  await shows(code.notifications, /stopped in the middle of a job/);
  await becomes(code.status, "Slice: scripted");
  await code.clickButton("Apply anyway");
  await shows(code.notifications, /The job that asked this has ended/);
});

test("a second generation for one function is declined", async (code) => {
  await startHeld(code, "billing.py");
  await code.runCommand(GENERATE);
  await shows(code.notifications, /already under way/);
  model.answer(RIGHT_BODY);
  await shows(code.text, /return round/);
  assert.doesNotMatch(await code.notifications(), /Generating|meanwhile/);
});

test("an answer applies while another generation has the model", async (code) => {
  const header = "def middle(a: int, b: int) -> int:\n    return";
  const [even, odd] = [`${header} (a + b) // 2`, `${header} 77 if (a + b) % 2 else (a + b) // 2`];
  model.answer(even, odd, even);
  await generate(code, "middle.py");
  await shows(code.notifications, /Which result is right/);
  await startHeld(code, "double.py");
  await code.open("middle.py");
  await code.clickButton("77");
  await shows(code.text, />>> middle\(.*\)\n +77\n +""".*return 77 if/s);
  await code.clickButton("Cancel", "Generating double");
});
