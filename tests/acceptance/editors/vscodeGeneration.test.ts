/** What happens between "Generate" and the edit, in a real VS Code. */

import assert from "node:assert/strict";
import { after } from "node:test";
import { becomes, shows } from "./support/eventually";
import { sample } from "./support/paths";
import { RIGHT_BODY, ScriptedModel, WRONG_BODY } from "./support/scriptedModel";
import { vscodeSuite } from "./support/vscodeSuite";

const GENERATE = "Generate guarded implementation";
const HAND_WRITTEN = `${sample("billing.py")}\n    return total // people`;
/** VS Code hides a notification after at most 18 seconds, unless it is one that stays. */
const TOAST_MS = 20_000;

const model = await ScriptedModel.start();
after(() => model.stop());

const test = await vscodeSuite({
  hasPythonExtension: true,
  settings: { "slice.model": model.name, "slice.baseUrl": model.baseUrl },
  files: { "mine.py": HAND_WRITTEN },
});

test("a generation in a preview tab lands after another file is opened", async (code) => {
  model.hold();
  await code.preview("billing.py");
  await code.runAction(1, 6, GENERATE);
  await model.asked();
  await code.preview("text.py");
  model.answer(RIGHT_BODY);
  await shows(code.notifications, /2 of 2 examples passed/);
  await code.open("billing.py");
  await shows(code.text, /return round/);
});

test("the body for a file that was closed meanwhile is offered again", async (code) => {
  model.hold();
  await code.open("billing.py");
  await code.runAction(1, 6, GENERATE);
  await model.asked();
  await code.runCommand("View: Close All Editors");
  await becomes(code.tabs, "");
  model.answer(RIGHT_BODY);
  await code.clickButton("Open and apply");
  await shows(code.text, /return round/);
});

test("Cancel hangs up on the model and changes nothing", async (code) => {
  model.hold();
  await code.open("billing.py");
  await code.runAction(1, 6, GENERATE);
  await model.asked();
  await shows(code.notifications, /Generating split_bill/);
  await code.hover(1, 6, /Contract of split_bill/);

  await code.clickButton("Cancel");
  await model.abandoned();
  await becomes(code.notifications, "");
  assert.equal(await code.text(), sample("billing.py"));
});

test("of two generations, only the one that is cancelled ends", async (code) => {
  model.hold();
  await code.open("double.py");
  await code.runAction(1, 6, GENERATE);
  await model.asked();
  await code.open("billing.py");
  await code.goTo(1, 6);
  await code.runCommand("Slice: Generate Guarded Implementation");
  await shows(code.notifications, /Generating split_bill: Waiting/);

  await code.clickButton("Cancel", "Generating double");
  await shows(code.notifications, /^Generating split_bill: (?!Waiting).*$/);
  model.answer(RIGHT_BODY);
  await shows(code.text, /return round/);
  assert.doesNotMatch(await code.notifications(), /double/);
});

test("the question on a failing body stays in sight, with no spinner", async (code) => {
  model.answer(WRONG_BODY);
  await code.open("billing.py");
  await code.runAction(1, 6, GENERATE);
  await shows(code.notifications, /fails 1 of 2 examples/);
  await becomes(code.spinners, 0);
  await code.page.waitForTimeout(TOAST_MS);
  assert.match(await code.notifications(), /^split_bill: the best body fails[^\n]*$/);
  assert.equal(await code.text(), sample("billing.py"));

  await code.clickButton("Apply anyway");
  await shows(code.text, /return total \/ people$/);
});

test("a body that the user wrote is replaced only after a yes to the diff", async (code) => {
  model.answer(RIGHT_BODY);
  await code.open("mine.py");
  for (const answer of ["Keep mine", "Replace"]) {
    await becomes(code.text, HAND_WRITTEN);
    await code.runCommand("Slice: Generate Guarded Implementation");
    await shows(code.proposal, /return round/);
    await code.clickButton(answer);
    await becomes(code.proposal, "");
  }
  await shows(code.text, /return round\(total \/ people, 2\)$/);
});
