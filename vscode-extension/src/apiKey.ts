/** The model server's key, which is kept in the secret store and never in a setting. */

import { type Disposable, type SecretStorage, window } from "vscode";

const SECRET = "slice.apiKey";

export class ApiKey {
  constructor(private readonly secrets: SecretStorage) {}

  get(): Thenable<string | undefined> {
    return this.secrets.get(SECRET);
  }

  async ask(): Promise<void> {
    const key = await window.showInputBox({
      title: "API key for the model server",
      prompt: "It is kept in VS Code's secret store. Leave this empty to remove it.",
      password: true,
      ignoreFocusOut: true,
    });
    if (key === undefined) return;
    const trimmed = key.trim();
    await (trimmed ? this.secrets.store(SECRET, trimmed) : this.secrets.delete(SECRET));
    void window.showInformationMessage(`The API key is ${trimmed ? "saved" : "removed"}.`);
  }

  onDidChange(listener: () => void): Disposable {
    return this.secrets.onDidChange(({ key }) => {
      if (key === SECRET) listener();
    });
  }
}
