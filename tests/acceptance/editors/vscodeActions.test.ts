/** All that needs no model, in a real VS Code. */

import assert from "node:assert/strict";
import { becomes, shows } from "./support/eventually";
import { SELECTED_ENVIRONMENT } from "./support/extensions";
import { sample, write } from "./support/paths";
import { vscodeSuite } from "./support/vscodeSuite";

const test = await vscodeSuite({
  hasPythonExtension: true,
  settings: { "slice.style": "raise" },
  hasAgents: true,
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

test("the quick fix adds a guard in the chosen style", async (code) => {
  await code.open("text.py");
  await code.runAction(2, 45, "Add missing guards");
  await shows(code.text, /if .*times.*:\n +raise ValueError\(.*times.*\n+ +return " "\.join/);
  await becomes(() => code.squiggles("info"), 0);
});

test("the probe's lens finds a crash, and marks its line", async (code) => {
  await code.open("shipping.py");
  await code.clickLens("Probe");
  await shows(code.lenses, /Probe: 1 finding/);
  await code.hover(5, 20, /postage\(0\).*ZeroDivisionError/s);
});

test("the checks are documented in one step", async (code) => {
  await code.open("shipping.py");
  await code.goTo(3, 8);
  await code.runCommand("Slice: Document the Checks");
  await shows(code.text, /Raises ValueError if weight.*"""/s);
  await code.page.keyboard.press("Control+Z");
  await becomes(code.text, sample("shipping.py"));
});

test("a change on disk to a callee or to pyproject.toml needs no restart", async (code) => {
  await code.runCommand("View: Close All Editors");
  await code.open("checkout.py");
  await becomes(() => code.squiggles("warning"), 1);
  write(code.project, "text.py", sample("text.py").replace("positive", "at most 5"));
  await becomes(() => code.squiggles("warning"), 2);
  write(code.project, "pyproject.toml", '[tool.slice]\nignore = ["violating-call"]\n');
  await becomes(() => code.squiggles("warning"), 0);
});

test("the editor's agents are offered the MCP server, and it starts", async (code) => {
  await code.runCommand("MCP: List Servers");
  await code.answer("Slice", "Slice");
  await code.answer("Start", "Start Server");
  await shows(code.output, /Discovered 5 tools/);
});
