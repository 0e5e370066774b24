/** Shows a change that is not applied yet, as a diff beside the user's editor. */

import { randomUUID } from "node:crypto";
import { commands, TabInputTextDiff, Uri, ViewColumn, window, workspace } from "vscode";
import type { Diff } from "./protocol";

const SCHEME = "slice-proposal";

export class Proposals {
  private readonly texts = new Map<string, string>();
  private readonly provider = workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => this.texts.get(uri.path),
  });

  async show({ name, before, after }: Diff): Promise<{ close: () => Promise<void> }> {
    const [left, right] = [this.keep(name, before), this.keep(name, after)];
    const place = { viewColumn: ViewColumn.Beside, preserveFocus: true, preview: false };
    await commands.executeCommand("vscode.diff", left, right, `${name} (proposed)`, place);
    const close = async () => {
      const tabs = window.tabGroups.all
        .flatMap((group) => group.tabs)
        .filter(
          ({ input }) => input instanceof TabInputTextDiff && input.modified.path === right.path,
        );
      await window.tabGroups.close(tabs, true);
      for (const { path } of [left, right]) this.texts.delete(path);
    };
    return { close };
  }

  dispose(): void {
    this.provider.dispose();
  }

  private keep(name: string, text: string): Uri {
    const path = `/${randomUUID()}/${name}.py`;
    this.texts.set(path, text);
    return Uri.from({ scheme: SCHEME, path });
  }
}
