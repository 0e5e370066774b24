/** Small stand-ins for extensions that come only from a marketplace. */

import { execFileSync } from "node:child_process";
import { readdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { SERVER, write } from "./paths";
import { fenced, RIGHT_BODY } from "./scriptedModel";

export const SELECTED_ENVIRONMENT = "selected-environment";

/** It is installed nowhere else, and fails if it is imported. */
const TARIFFS = `import sys

sys.exit("tariffs was imported")

def duty(weight):
    """Return the duty on a parcel."""
    if weight <= 0:
        raise ValueError("weight must be positive")
    return weight * 2
`;

/** Microsoft's Python extension. It selects a new environment, with `slice-lsp` and `tariffs`. */
export function installPythonExtension(scratch: string): void {
  const environment = path.join(scratch, SELECTED_ENVIRONMENT);
  const python = path.join(path.dirname(SERVER), "python");
  execFileSync(python, ["-m", "venv", "--without-pip", environment]);
  symlinkSync(SERVER, path.join(environment, "bin/slice-lsp"));
  const [version] = readdirSync(path.join(environment, "lib"));
  write(environment, `lib/${String(version)}/site-packages/tariffs.py`, TARIFFS);

  install(
    scratch,
    { publisher: "ms-python", name: "python", activationEvents: ["onLanguage:python"] },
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

/** A provider of language models, as Copilot is. Each model's id says what it does when asked. */
export function installModelProvider(scratch: string): void {
  install(
    scratch,
    {
      publisher: "acme",
      name: "models",
      contributes: {
        languageModelChatProviders: [{ vendor: "acme", displayName: "Acme" }],
        commands: [{ command: "acme.retire", title: "Acme: Retire a Model" }],
      },
    },
    `const { commands, EventEmitter, LanguageModelError, LanguageModelTextPart, lm, window } = require("vscode");
    const models = ["Coder", "Slow", "Blocked", "NoPermissions", "Retired"].map((id) => ({
      id, name: "Acme " + id, family: "acme", version: "1", capabilities: {},
      maxInputTokens: 8000, maxOutputTokens: 2000,
    }));
    const changed = new EventEmitter();
    commands.registerCommand("acme.retire", () => changed.fire(models.pop()));
    exports.activate = () => lm.registerLanguageModelChatProvider("acme", {
      onDidChangeLanguageModelChatInformation: changed.event,
      provideLanguageModelChatInformation: () => models,
      provideTokenCount: async () => 1,
      async provideLanguageModelChatResponse({ id }, messages, options, progress) {
        if (id === "Slow") {
          window.showInformationMessage("Acme was asked");
          await new Promise(() => {});
        }
        if (id !== "Coder") throw LanguageModelError[id]("says Acme");
        if (!messages.at(-1).content[0].value.includes("def split_bill")) throw new Error("no stub");
        for (const piece of ${JSON.stringify(fenced(RIGHT_BODY))}.split(/(?= )/)) {
          progress.report(new LanguageModelTextPart(piece));
        }
      },
    });`,
  );
}

interface Manifest extends Record<string, unknown> {
  publisher: string;
  name: string;
}

function install(scratch: string, manifest: Manifest, code: string): void {
  const folder = path.join(scratch, `extensions/${manifest.publisher}.${manifest.name}-1.0.0`);
  const common = { version: "1.0.0", engines: { vscode: "^1.91.0" }, main: "main.js" };
  write(folder, "package.json", JSON.stringify({ ...manifest, ...common }));
  write(folder, "main.js", code);
}
