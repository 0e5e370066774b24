/** The entry point. All knowledge of Python lives in the server; this side only presents it. */

import { type ExtensionContext, window, workspace } from "vscode";
import { registerCommands } from "./commands";
import { Connection } from "./connection";
import { markContracts } from "./contractMarks";
import { executeWithModel } from "./generation";
import { Installer } from "./installer";
import { onDidSelectInterpreter } from "./interpreter";
import { Keyring, KEYS } from "./keyring";
import { offerMcpServer } from "./mcp";
import { addressInUse } from "./settings";
import { showStatus } from "./statusBar";

let running: Connection | undefined;

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel("Slice", { log: true });
  const keyring = new Keyring(context.secrets, addressInUse);
  const installer = new Installer(context, log);
  const connection = new Connection(context, installer, keyring, log, executeWithModel);
  running = connection;

  context.subscriptions.push(
    log,
    showStatus(connection),
    markContracts(),
    offerMcpServer(connection),
    registerCommands(connection, keyring, log),
    context.secrets.onDidChange(async ({ key }) => {
      if (key === KEYS) await connection.refresh();
    }),
    workspace.onDidGrantWorkspaceTrust(() => connection.restart()),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("slice")) await connection.refresh();
    }),
    onDidSelectInterpreter(() => void connection.refresh()),
  );
  void connection.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
