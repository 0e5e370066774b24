/** Choosing among models in a real VS Code, in order, with a server named by the environment. */

import assert from "node:assert/strict";
import { after } from "node:test";
import { becomes, shows } from "./support/eventually";
import { sample } from "./support/paths";
import { RIGHT_BODY, ScriptedModel } from "./support/scriptedModel";
import { vscodeSuite } from "./support/vscodeSuite";
import type { Workbench } from "./support/workbench";

/** Quicker than the palette, so that it comes while the settings are being written. */
const GENERATE_KEY = "F7";

const inherited = await ScriptedModel.start("inherited");
const local = await ScriptedModel.start("coder:7b");
for (const model of [inherited, local]) {
  model.answer(RIGHT_BODY);
  after(() => model.stop());
}

const test = await vscodeSuite({
  hasPythonExtension: true,
  hasModelProvider: true,
  keybindings: { [GENERATE_KEY]: "slice.generateAtCursor" },
  environment: { SLICE_BASE_URL: inherited.baseUrl, SLICE_MODEL: inherited.name },
  settings: { "slice.localServers": [{ name: "Ollama", port: local.port }] },
});

async function generateWith(code: Workbench, row: string, shown: RegExp): Promise<void> {
  await code.open("billing.py");
  await code.chooseModel(row);
  await shows(code.status, shown);
  await code.runCommand("Slice: Generate Guarded Implementation");
}

test("a refused key is mended by the button beside the refusal", async (code) => {
  inherited.key = "right";
  await code.open("billing.py");
  await becomes(code.status, "Slice: inherited");
  for (const [problem, key] of [
    [/wants a key/, "wrong"],
    [/refused the key/, "right"],
  ] as const) {
    await code.runCommand("Slice: Generate Guarded Implementation");
    assert.doesNotMatch(await shows(code.notifications, problem), /SLICE_API_KEY/);
    await code.clickButton("Set API Key");
    await code.askedFor(`API key for ${inherited.baseUrl}`);
    await code.answer(key);
    await becomes(code.status, "Slice: inherited");
  }
  await code.runCommand("Slice: Generate Guarded Implementation");
  await shows(code.text, /return round/);
});

test("the menu lists the editor's models first, and only then looks for servers", async (code) => {
  assert.equal(local.requests.length, 0);
  await code.runCommand("Slice: Choose Model");
  await shows(code.choices, /^Acme Coder\n(Acme \w+\n)+coder:7b\nThe default model\n/);
});

test("the key of one server is not sent to the next", async (code) => {
  await generateWith(code, "coder:7b", /coder:7b/);
  await shows(code.text, /return round/);
  const keys = local.requests.map(({ headers }) => headers.authorization);
  assert.doesNotMatch(keys.join(), /right|wrong/);
  assert.equal(local.requests.at(-1)?.url, "/v1/chat/completions");
});

test("the status bar shows that the server is down", async (code) => {
  local.stop();
  await code.runCommand("Slice: Generate Guarded Implementation");
  await shows(code.notifications, /cannot reach the server/);
  await becomes(code.status, "Slice: coder:7b failed");
});

test("the default model wins over the environment, and is not fetched without a yes", async (code) => {
  const asked = inherited.requests.length;
  await generateWith(code, "The default model", /^Slice: (?!coder|inherited)\S+$/);
  await shows(code.dialog, /Download .*about \d\.\d GB/s);
  await code.clickButton("Cancel", "Download");
  await becomes(code.dialog, "");
  await becomes(code.notifications, "");
  assert.equal(inherited.requests.length, asked);
});

test("a generation that follows a choice at once does not go to the old server", async (code) => {
  await code.open("billing.py");
  await code.goTo(1, 6);
  const asked = inherited.requests.length;
  for (const before of ["The one that the environment names", "Acme Coder"]) {
    await code.chooseModel(before);
    await shows(code.status, /inherited|Coder/);
    await code.chooseModel("The default model");
    await code.page.keyboard.press(GENERATE_KEY);
    await code.clickButton("Cancel", "Download");
    await becomes(code.notifications, "");
  }
  assert.equal(inherited.requests.length, asked);
  assert.equal(await code.text(), sample("billing.py"));
});

test("one of the editor's models writes the body", async (code) => {
  await generateWith(code, "Acme Coder", /Coder$/);
  await shows(code.text, /assert .*return round\(total \/ people, 2\)$/s);
});

test("Cancel ends the wait for a provider that never answers", async (code) => {
  await generateWith(code, "Acme Slow", /Slow$/);
  await shows(code.notifications, /Acme was asked/);
  await code.clickButton("Cancel");
  await becomes(code.notifications, "Acme was asked");
  await generateWith(code, "Acme Coder", /Coder$/);
  await shows(code.text, /return round/);
});

for (const [error, explanation] of [
  ["Blocked", /blocked the request.*says Acme/],
  ["NoPermissions", /may not use acme\/NoPermissions/],
] as const) {
  test(`a provider's ${error} is explained`, async (code) => {
    await generateWith(code, `Acme ${error}`, RegExp(`${error}$`));
    await shows(code.notifications, explanation);
    assert.equal(await code.text(), sample("billing.py"));
  });
}

test("a model that the editor no longer has leads back to the menu", async (code) => {
  await code.chooseModel("Acme Retired");
  await shows(code.status, /Retired$/);
  await code.runCommand("Acme: Retire a Model");
  await code.runCommand("Slice: Generate Guarded Implementation");
  await shows(code.notifications, /has no model acme\/Retired/);
  await code.clickButton("Choose Another Model");
  await code.answer("environment", "The one that the environment names");
  await becomes(code.status, "Slice: inherited");
});
