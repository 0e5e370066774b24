/** Remakes docs/images/editor.png in a real VS Code. It needs no model. */

import path from "node:path";
import { startVsCode } from "./support/codeServer";
import { becomes, shows } from "./support/eventually";
import { REPOSITORY, sample, SERVER } from "./support/paths";

const SCENE = `import numpy as np\n\n\n${sample("billing.py")}\n    return round(total / people, 2)\n`;

const { workbench: code, stop } = await startVsCode({
  files: { "billing.py": SCENE },
  settings: {
    "slice.serverPath": SERVER,
    "breadcrumbs.enabled": false,
    "editor.matchBrackets": "never",
    "editor.scrollBeyondLastLine": false,
    "editor.hover.above": false,
    "editor.occurrencesHighlight": "off",
    "editor.lightbulb.enabled": "off",
  },
  viewport: { width: 1040, height: 830 },
  scale: 2,
});
try {
  await code.open("billing.py");
  await code.runCommand("View: Toggle Primary Side Bar Visibility");
  await code.runAction(4, 6, "Add missing guards");
  await shows(code.text, /assert/);
  await code.runCommand("Notifications: Clear All Notifications");
  await code.page.keyboard.press("Control+End");
  await code.paste("\n\nnp.quantile([12, 30, 48], 95)\nsplit_bill(48, 0)\n");
  await becomes(() => code.squiggles("warning"), 2);
  await code.clickLens("Run 2 examples");
  await shows(code.lenses, /2 passed/);
  const line =
    (await code.text()).split("\n").findIndex((text) => text.startsWith("split_bill")) + 1;
  await code.hover(line, 1, /Contract of split_bill/);
  await code.page.screenshot({ path: path.join(REPOSITORY, "docs/images/editor.png") });
} finally {
  await stop();
}
