/** All that needs no model, in a real VS Code. */

import assert from "node:assert/strict";
import { becomes, shows } from "./support/eventually";
import { SELECTED_ENVIRONMENT } from "./support/extensions";
import { sample, write } from "./support/paths";
import { vscodeSuite } from "./support/vscodeSuite";

function checked(name: string, sentence: string, refused: string): string {
  return `def f(${name}):\n    """${sentence}"""\n    if ${refused}:\n        raise ValueError\n    return ${name}\n`;
}

function notebook(...cells: [kind: string, source: string][]): string {
  return JSON.stringify({
    cells: cells.map(([kind, source]) => ({ cell_type: kind, source, metadata: {}, outputs: [] })),
    metadata: { language_info: { name: "python" } },
    nbformat: 4,
    nbformat_minor: 4,
  });
}

const test = await vscodeSuite({
  hasPythonExtension: true,
  settings: { "slice.style": "raise" },
  hasAgents: true,
  files: {
    "notes.ipynb": notebook(
      ["markdown", "# Notes"],
      ["code", "FACTOR = 2"],
      [
        "code",
        'def scale(n):\n    """scale(3) = 6. n must be positive."""\n    assert n > 0\n    return n * FACTOR',
      ],
    ),
    "odds.py": checked("p", "p must be between 0 and 1.", "0 <= p <= 1"),
    "basket.py": checked("items", "items must not be empty.", "len(items) > 0"),
    "filled.py": checked("items", "items must not be empty.", "items"),
    "given.py": checked("x", "x must not be None.", "x is not None"),
  },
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

for (const [file, mended] of [
  ["odds.py", "not 0 <= p <= 1"],
  ["filled.py", "not items"],
  ["given.py", "x is None"],
] as const) {
  test(`an inverted check is mended to ${mended}`, async (code) => {
    await code.open(file);
    await becomes(() => code.squiggles("warning"), 1);
    await code.runAction(3, 9, `Fix the check: ${mended}`);
    await shows(code.text, RegExp(`if ${mended}:`));
    await becomes(() => code.squiggles("warning"), 0);
  });
}

test("a docstring is fixed only with a sentence that is true of a list", async (code) => {
  await code.open("basket.py");
  const offered = await code.actions(3, 9, "Fix the docstring");
  assert.match(
    offered,
    /^Fix the check: len\(items\) == 0\nFix the docstring: items must be empty\n/,
  );
});

test("Markdown cells count in a cell's name, and an edit above ends a verdict", async (code) => {
  await code.openFirstCell("notes.ipynb");
  await code.clickLens("Run 1 example");
  await shows(code.lenses, /1 passed/);
  await code.clickLine("FACTOR = 2");
  await code.page.keyboard.insertText("0");
  await shows(code.lenses, /Run 1 example/);

  await code.clickLine("n must be positive");
  await code.page.keyboard.press("ArrowLeft");
  assert.match(await code.hoverAtCursor(/Contract of scale/), /enforced at notes\.ipynb:cell 3:3/);
  await code.discardEditor();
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
