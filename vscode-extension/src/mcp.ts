/** Offers `slice mcp` to the editor's coding agents, once for each folder. */

import * as vscode from "vscode";
import type { Connection } from "./connection";
import { onDidSelectInterpreter } from "./interpreter";
import { modelInfoRequest } from "./protocol";

/** VS Code has had these since 1.101, and the extension also runs in older ones. */
interface McpApi {
  McpStdioServerDefinition?: new (label: string, command: string, args: string[]) => object;
  lm: {
    registerMcpServerDefinitionProvider?: (id: string, provider: object) => vscode.Disposable;
  };
}

export function offerMcpServer(connection: Connection): vscode.Disposable {
  const { McpStdioServerDefinition: Definition, lm } = vscode as McpApi;
  if (!Definition || !lm.registerMcpServerDefinitionProvider) return vscode.Disposable.from();

  const provideMcpServerDefinitions = async () => {
    const client = vscode.workspace.isTrusted ? await connection.ready() : undefined;
    const [program, ...args] = (await client?.sendRequest(modelInfoRequest, {}))?.mcpCommand ?? [];
    const folders = vscode.workspace.workspaceFolders ?? [];
    if (!program) return [];
    return folders.map(({ name, uri }) => {
      const label = folders.length > 1 ? `Slice (${name})` : "Slice";
      return Object.assign(new Definition(label, program, args), { cwd: uri });
    });
  };
  const changed = new vscode.EventEmitter<void>();
  return vscode.Disposable.from(
    changed,
    lm.registerMcpServerDefinitionProvider("slice", {
      provideMcpServerDefinitions,
      onDidChangeMcpServerDefinitions: changed.event,
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("slice.python")) changed.fire();
    }),
    onDidSelectInterpreter(() => changed.fire()),
    connection.onDidChangeStatus(({ state }) => {
      if (state === "starting") changed.fire();
    }),
  );
}
