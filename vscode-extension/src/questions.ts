/** The questions that a job waits on. */

import { window } from "vscode";
import { MessageType } from "vscode-languageclient/node";
import { type Button, buttonFor, notify, press } from "./messages";
import type { Proposals } from "./proposals";
import type { Question } from "./protocol";

/** Returns the answer, or null if the question was dismissed or its remedy taken. */
export async function ask(question: Question, proposals?: Proposals): Promise<string | null> {
  const { message, answers, detail, diff, remedy } = question;
  const buttons: Button[] = [...answers.map((title) => ({ title })), ...buttonFor(remedy)];
  const shown = diff && (await proposals?.show(diff));
  // A dialog would take the keys of a user who has gone on typing, so it is only for consent.
  // Of the notifications, VS Code keeps only an error with buttons on the screen.
  const pressed = await (detail
    ? window.showInformationMessage(message, { modal: true, detail }, ...buttons)
    : notify({ type: MessageType.Error, message }, buttons));
  await shown?.close();
  void press(pressed);
  return pressed && !pressed.command ? pressed.title : null;
}
