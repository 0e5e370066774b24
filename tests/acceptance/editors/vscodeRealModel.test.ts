/** Choosing, downloading and running a real model from VS Code. */

import assert from "node:assert/strict";
import { eventually, shows } from "./support/eventually";
import { vscodeSuite } from "./support/vscodeSuite";

const GENERATE = "Generate guarded implementation";
const REAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";

const test = await vscodeSuite({ hasPythonExtension: true, settings: { "slice.style": "raise" } });

test("a real model writes a body, and it is guarded", async (code) => {
  await code.open("double.py");
  await shows(code.status, /Slice: \w/);
  await code.chooseModel("Another model on this machine");
  await code.askedFor("Hugging Face id");
  await code.answer(REAL_MODEL);
  await shows(code.status, /SmolLM2-135M-Instruct/);

  await code.runAction(1, 6, GENERATE);
  await code.clickButton("Download");
  // A model this small may get even this wrong. The path is under test, and not its skill.
  const outcome = await shows(code.notifications, /best body fails|example passed/, 300_000);
  if (outcome.includes("best body fails")) await code.clickButton("Apply anyway");
  await eventually(async () => {
    assert.match(await code.text(), /raise TypeError\(.*n must be an integer.*\n.*return /s);
  });
});
