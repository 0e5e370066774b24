/** The `slice.*` settings, as the server should see them. */

import { workspace } from "vscode";
import { selectedInterpreter } from "./interpreter";
import { expandPath } from "./paths";

export type ServerSettings = Record<string, unknown>;

const SENT_TO_SERVER = [
  "editorModel",
  "model",
  "baseUrl",
  "useEnvironment",
  "idleMinutes",
  "reader",
  "style",
  "statedOnly",
  "ignore",
  "runExamplesOnSave",
  "doctestFlags",
  "exampleSetup",
  "exampleTimeout",
  "probeSeconds",
  "generateSeconds",
  "confineExamples",
];

/** Leaves defaults out, since they would override the environment and `[tool.slice]`. */
export async function serverSettings(): Promise<ServerSettings> {
  const settings = Object.fromEntries(SENT_TO_SERVER.map((key) => [key, chosenValue(key)]));
  const project = workspace.workspaceFolders?.[0]?.uri.fsPath;
  return { ...settings, python: pathSetting("python", project) ?? (await selectedInterpreter()) };
}

/** The model server's address, unless the model is the editor's or runs on this machine. */
export function addressInUse(): string | undefined {
  const settings = workspace.getConfiguration("slice");
  const inherited = settings.get("useEnvironment") ? process.env.SLICE_BASE_URL : undefined;
  return settings.get("editorModel") ? undefined : settings.get<string>("baseUrl") || inherited;
}

export function serverPath(): string | undefined {
  return pathSetting("serverPath");
}

/** VS Code has already dropped what a workspace may not set: see `scope` in package.json. */
export function chosenValue(key: string): unknown {
  const values = workspace.getConfiguration("slice").inspect(key);
  return values?.workspaceValue ?? values?.globalValue;
}

function pathSetting(key: string, project?: string): string | undefined {
  const value = chosenValue(key);
  return typeof value === "string" && value.trim() ? expandPath(value.trim(), project) : undefined;
}
