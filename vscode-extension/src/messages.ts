/** Notifications that quote the server, or a failure. */

import { commands, type LogOutputChannel, window } from "vscode";
import {
  type MessageActionItem,
  MessageType,
  type ShowMessageParams,
  type ShowMessageRequestParams,
} from "vscode-languageclient/node";
import type { Failure, Remedy } from "./protocol";
import { withoutLinks } from "./wording";

export interface Button {
  title: string;
  command?: string;
}

const SHOW_LOG = { title: "Show Log", command: "slice.showLog" };
const REMEDIES = {
  key: { title: "Set API Key", command: "slice.setApiKey" },
  model: { title: "Choose Another Model", command: "slice.chooseModel" },
};

/** Shows the server's one-line summary, with a way to the full report. */
export async function relayMessage(said: ShowMessageParams): Promise<void> {
  await press(await notify(said, [SHOW_LOG]));
}

export async function relayFailure({ message, remedy }: Failure): Promise<void> {
  await press(await notify({ type: MessageType.Error, message }, [...buttonFor(remedy), SHOW_LOG]));
}

export async function relayQuestion(
  asked: ShowMessageRequestParams,
): Promise<MessageActionItem | null> {
  return (await notify(asked, asked.actions ?? [])) ?? null;
}

export async function offerRemedy(message: string, remedy: Remedy): Promise<void> {
  await press(await notify({ type: MessageType.Info, message }, buttonFor(remedy)));
}

export function showFailure(what: string, error: unknown, log: LogOutputChannel): void {
  const message = `${what}: ${error instanceof Error ? error.message : String(error)}`;
  log.error(message);
  void relayFailure({ message, remedy: null });
}

export function buttonFor(remedy: Remedy | null): Button[] {
  return remedy ? [REMEDIES[remedy]] : [];
}

export async function press(button: Button | undefined): Promise<void> {
  if (button?.command) await commands.executeCommand(button.command);
}

export function notify<T extends Button>({ type, message }: ShowMessageParams, buttons: T[]) {
  const text = withoutLinks(message);
  if (type === MessageType.Error) return window.showErrorMessage(text, ...buttons);
  if (type === MessageType.Warning) return window.showWarningMessage(text, ...buttons);
  return window.showInformationMessage(text, ...buttons);
}
