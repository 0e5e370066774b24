/** What surrounds a server command that uses the model: consent before, and progress during. */

import { commands, ProgressLocation, window, workspace } from "vscode";
import type { ExecuteCommandSignature, LanguageClient } from "vscode-languageclient/node";
import type { Connection } from "./connection";
import { askForDownload, askForRuntime } from "./consent";
import { cancelNotification, GENERATE, GUARD, modelInfoRequest, type Target } from "./protocol";
import { chosenValue } from "./settings";
import { withoutLinks } from "./wording";

export async function executeWithModel(
  connection: Connection,
  command: string,
  args: unknown[],
  next: ExecuteCommandSignature,
): Promise<unknown> {
  const target = args[0] as Target | undefined;
  const client = await connection.ready();
  if (!client || !target || !usesModel(command)) return next(command, args);

  const info = await client.sendRequest(modelInfoRequest, {});
  if (info.isEmbedded && !info.isInstalled) return installAndResume(connection, command, target);
  if (info.isEmbedded && !info.isDownloaded && !(await askForDownload(info))) return undefined;

  const verb = command === GENERATE ? "Generating" : "Guarding";
  const title = target.name ? `${verb} ${target.name}` : verb;
  return withProgress(connection, client, title, () => Promise.resolve(next(command, args)));
}

function usesModel(command: string): boolean {
  if (!workspace.isTrusted) return false;
  const reader = chosenValue("reader");
  return command === GENERATE || (command === GUARD && (reader === "model" || reader === "both"));
}

async function installAndResume(connection: Connection, command: string, target: Target) {
  const version = versionOf(target);
  if (!(await askForRuntime())) return;
  await connection.restart(() => connection.installer.install("local"));
  const info = await (await connection.ready())?.sendRequest(modelInfoRequest, {});
  if (!info?.isInstalled) return;

  // The install takes minutes, and after an edit another function may stand at the position.
  if (versionOf(target) === version) await commands.executeCommand(command, target);
  else void window.showInformationMessage("The model runtime is installed. Run the action again.");
}

function versionOf({ uri }: Target): number | undefined {
  return workspace.textDocuments.find((document) => document.uri.toString() === uri)?.version;
}

/** The standard work-done progress keeps Cancel two clicks away, behind the status bar. */
function withProgress(
  connection: Connection,
  client: LanguageClient,
  title: string,
  work: () => Promise<unknown>,
): Thenable<unknown> {
  const options = { location: ProgressLocation.Notification, title, cancellable: true };
  return window.withProgress(options, async (progress, token) => {
    token.onCancellationRequested(() => client.sendNotification(cancelNotification, {}));
    const updates = connection.onDidChangeStatus((status) => {
      if (status.state === "working") progress.report({ message: withoutLinks(status.message) });
    });
    try {
      return await work();
    } finally {
      updates.dispose();
    }
  });
}
