/** Notifications that quote the server, or a failure. */

import { type LogOutputChannel, window } from "vscode";
import {
  type MessageActionItem,
  MessageType,
  type ShowMessageParams,
  type ShowMessageRequestParams,
} from "vscode-languageclient/node";
import { withoutLinks } from "./wording";

const SHOW_LOG = { title: "Show Log" };

/** Shows the server's one-line summary, with a way to the full report. */
export async function relayMessage(said: ShowMessageParams, log: LogOutputChannel): Promise<void> {
  if (await notify(said, [SHOW_LOG])) log.show(true);
}

export async function relayQuestion(
  asked: ShowMessageRequestParams,
): Promise<MessageActionItem | null> {
  return (await notify(asked, asked.actions ?? [])) ?? null;
}

export function showFailure(what: string, error: unknown, log: LogOutputChannel): void {
  const message = `${what}: ${error instanceof Error ? error.message : String(error)}`;
  log.error(message);
  void relayMessage({ type: MessageType.Error, message }, log);
}

function notify({ type, message }: ShowMessageParams, buttons: MessageActionItem[]) {
  const text = withoutLinks(message);
  if (type === MessageType.Error) return window.showErrorMessage(text, ...buttons);
  if (type === MessageType.Warning) return window.showWarningMessage(text, ...buttons);
  return window.showInformationMessage(text, ...buttons);
}
