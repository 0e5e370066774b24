/** A stand-in for Microsoft's Python extension, which comes only from a marketplace. */

import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { SERVER } from "./paths";

export const SELECTED_ENVIRONMENT = "selected-environment";

const MANIFEST = {
  publisher: "ms-python",
  name: "python",
  version: "1.0.0",
  engines: { vscode: "^1.91.0" },
  main: "main.js",
  activationEvents: ["onLanguage:python"],
};

/** Installs the stand-in. It selects a new environment, which has `slice-lsp` in it. */
export function installPythonExtension(scratch: string): void {
  const environment = path.join(scratch, SELECTED_ENVIRONMENT);
  const python = path.join(path.dirname(SERVER), "python");
  execFileSync(python, ["-m", "venv", "--without-pip", environment]);
  symlinkSync(SERVER, path.join(environment, "bin/slice-lsp"));

  const folder = path.join(scratch, "extensions/ms-python.python-1.0.0");
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, "package.json"), JSON.stringify(MANIFEST));
  writeFileSync(
    path.join(folder, "main.js"),
    `const { EventEmitter, Uri } = require("vscode");
    exports.activate = () => ({
      environments: {
        getActiveEnvironmentPath: () => ({ path: ${JSON.stringify(`${environment}/bin/python`)} }),
        resolveEnvironment: async ({ path }) => ({ executable: { uri: Uri.file(path) } }),
        onDidChangeActiveEnvironmentPath: new EventEmitter().event,
      },
    });`,
  );
}
