/** What comes before a server command that uses the model: the runtime, and a tab that stays. */

import { commands, window, workspace } from "vscode";
import type { ExecuteCommandSignature } from "vscode-languageclient/node";
import type { Connection } from "./connection";
import { GENERATE, GUARD, modelInfoRequest, type Target } from "./protocol";
import { ask } from "./questions";
import { chosenValue, serverPath } from "./settings";

// PyTorch's default build for Linux brings CUDA with it.
const RUNTIME_SIZE =
  process.platform === "linux"
    ? "6 GB (1.5 GB if pip is set to take a CPU build of PyTorch)"
    : "1.5 GB";

export async function executeWithModel(
  connection: Connection,
  command: string,
  args: unknown[],
  next: ExecuteCommandSignature,
): Promise<unknown> {
  const target = args[0] as Target | undefined;
  const client = await connection.ready();
  if (!client || !target || !usesModel(command)) return next(command, args);

  // A preview tab closes when the next file is opened, which may well be before the answer comes.
  if (window.activeTextEditor?.document.uri.toString() === target.uri) {
    await commands.executeCommand("workbench.action.keepEditor");
  }
  const info = await client.sendRequest(modelInfoRequest, {});
  if (info.isEmbedded && !info.isInstalled) return installAndResume(connection, command, target);
  return next(command, args);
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

function askForRuntime(): Promise<string | null> {
  const program = serverPath();
  const question = program
    ? {
        message: "This server cannot run a model on this machine.",
        detail: `${program} was installed without the extra "local". Add it there, or clear slice.serverPath to let Slice install a server of its own.`,
        answers: [],
      }
    : {
        message: "Install the model runtime?",
        detail: `Slice needs it to run a model on this machine. It goes into an environment of its own and takes about ${RUNTIME_SIZE}. VS Code's own models and model servers need no install.`,
        answers: ["Install"],
      };
  return ask({ ...question, diff: null, remedy: "model" });
}

function versionOf({ uri }: Target): number | undefined {
  return workspace.textDocuments.find((document) => document.uri.toString() === uri)?.version;
}
