/** The interpreter selected in the Python extension, which need not be installed. */

import { PVSC_EXTENSION_ID, PythonExtension } from "@vscode/python-extension";
import { Disposable, extensions, workspace } from "vscode";

export async function selectedInterpreter(): Promise<string | undefined> {
  // The selection is often a folder inside the workspace, so it is the workspace's own code.
  if (!workspace.isTrusted) return undefined;
  const environments = await pythonEnvironments();
  if (!environments) return undefined;
  const selected = environments.getActiveEnvironmentPath(workspace.workspaceFolders?.[0]);
  const resolved = await environments.resolveEnvironment(selected).catch(() => undefined);
  return resolved?.executable.uri?.fsPath;
}

export function onDidSelectInterpreter(listener: () => void): Disposable {
  let selection: Disposable | undefined;
  const subscribe = async () => {
    const environments = await pythonEnvironments();
    selection ??= environments?.onDidChangeActiveEnvironmentPath(listener);
  };
  void subscribe();
  // The Python extension may be installed, or enabled by trust, after this one has started.
  const arrival = extensions.onDidChange(() => subscribe().then(listener));
  return Disposable.from(arrival, new Disposable(() => void selection?.dispose()));
}

/** A Python extension that fails to start counts as absent: the server then looks for itself. */
async function pythonEnvironments(): Promise<PythonExtension["environments"] | undefined> {
  if (!extensions.getExtension(PVSC_EXTENSION_ID)) return undefined;
  const api = await PythonExtension.api().catch(() => undefined);
  return api?.environments;
}
