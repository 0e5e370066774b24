/** The "Set API Key" command. */

import { window } from "vscode";
import type { Keyring } from "./keyring";
import { offerRemedy } from "./messages";
import { addressInUse } from "./settings";
import { shownAddress } from "./wording";

export async function setApiKey(keyring: Keyring): Promise<void> {
  const address = addressInUse();
  if (!address) {
    const message = "A key belongs to one model server, so choose the server first.";
    return offerRemedy(message, "model");
  }
  const shown = shownAddress(address);
  const key = await window.showInputBox({
    title: `API key for ${shown}`,
    prompt:
      "It is kept in VS Code's secret store, and sent only there. Leave this empty to remove it.",
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^[ -~]*$/.test(text.trim()) ? undefined : "A key is one line of ASCII text.",
  });
  if (key === undefined) return;
  await keyring.save(address, key.trim());
  void window.showInformationMessage(
    `The key for ${shown} is ${key.trim() ? "saved" : "removed"}.`,
  );
}
