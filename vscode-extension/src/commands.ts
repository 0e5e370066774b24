/** The palette's commands. The language client registers the server's own under their ids. */

import { commands, Disposable, type LogOutputChannel, window } from "vscode";
import { setApiKey } from "./apiKey";
import { chooseModel } from "./chooseModel";
import type { Connection } from "./connection";
import type { Keyring } from "./keyring";
import {
  DOCUMENT,
  GENERATE,
  GUARD,
  PROBE,
  RUN_EXAMPLES,
  type Target,
  WRITE_TESTS,
} from "./protocol";

export function registerCommands(
  connection: Connection,
  keyring: Keyring,
  log: LogOutputChannel,
): Disposable {
  const handlers: Record<string, () => unknown> = {
    "slice.generateAtCursor": () => atCursor(connection, GENERATE),
    "slice.guardAtCursor": () => atCursor(connection, GUARD),
    "slice.documentAtCursor": () => atCursor(connection, DOCUMENT),
    "slice.probeAtCursor": () => atCursor(connection, PROBE),
    "slice.runExamplesAtCursor": () => atCursor(connection, RUN_EXAMPLES),
    "slice.writeTestsAtCursor": () => atCursor(connection, WRITE_TESTS),
    "slice.chooseModel": () => chooseModel(connection),
    "slice.setApiKey": () => setApiKey(keyring),
    "slice.restart": () => connection.restart(),
    "slice.showLog": () => log.show(true),
  };
  return Disposable.from(
    ...Object.entries(handlers).map(([id, handler]) => commands.registerCommand(id, handler)),
  );
}

async function atCursor(connection: Connection, command: string): Promise<void> {
  const client = await connection.ready();
  const editor = window.activeTextEditor;
  if (editor?.document.languageId !== "python") {
    void window.showInformationMessage("Put the cursor in a Python function first.");
  } else if (client) {
    const target: Target = {
      uri: client.code2ProtocolConverter.asUri(editor.document.uri),
      position: client.code2ProtocolConverter.asPosition(editor.selection.active),
    };
    await commands.executeCommand(command, target);
  } else if (await window.showWarningMessage("The Slice server is not running.", "Start It")) {
    await connection.restart();
  }
}
