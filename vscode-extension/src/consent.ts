/** The questions that come before gigabytes are fetched. */

import { commands, window } from "vscode";
import type { ModelInfo } from "./protocol";
import { serverPath } from "./settings";
import { downloadSize } from "./wording";

const CHOOSE_MODEL = "Choose Another Model";
// PyTorch's default build for Linux brings CUDA with it.
const RUNTIME_SIZE =
  process.platform === "linux"
    ? "6 GB (1.5 GB if pip is set to take a CPU build of PyTorch)"
    : "1.5 GB";

export async function askForRuntime(): Promise<boolean> {
  const program = serverPath();
  if (program) {
    const detail = `${program} was installed without the extra "local". Add it there, or clear slice.serverPath to let Slice install a server of its own.`;
    return ask("This server cannot run a model on this machine.", detail);
  }
  const detail = `Slice needs it to run a model on this machine. It goes into an environment of its own and takes about ${RUNTIME_SIZE}. A model server needs no install.`;
  return ask("Install the model runtime?", detail, "Install");
}

export function askForDownload({ model, downloadGigabytes }: ModelInfo): Promise<boolean> {
  const size = downloadGigabytes
    ? `It is about ${downloadSize(downloadGigabytes)}`
    : "Its size is not known, and may be several GB";
  const detail = `${size}. It is fetched once from Hugging Face, and then runs on this machine.`;
  return ask(`Download ${model}?`, detail, "Download");
}

async function ask(question: string, detail: string, yes?: string): Promise<boolean> {
  const buttons = yes ? [yes, CHOOSE_MODEL] : [CHOOSE_MODEL];
  const answer = await window.showInformationMessage(question, { modal: true, detail }, ...buttons);
  if (answer === CHOOSE_MODEL) await commands.executeCommand("slice.chooseModel");
  return answer !== undefined && answer === yes;
}
