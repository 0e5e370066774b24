/** The model servers' keys. Each belongs to one address, and all are kept in the secret store. */

import type { SecretStorage } from "vscode";

export const KEYS = "slice.apiKeys.v1";
/** Version 0.1 kept one key, for whichever server was in use. */
const SINGLE_KEY = "slice.apiKey";

type Keys = Record<string, string>;

export class Keyring {
  constructor(
    private readonly secrets: Pick<SecretStorage, "get" | "store" | "delete">,
    private readonly addressInUse: () => string | undefined,
  ) {}

  async all(): Promise<Keys> {
    const stored = await this.secrets.get(KEYS);
    return stored ? (JSON.parse(stored) as Keys) : this.adoptSingleKey();
  }

  /** An empty key removes the one that is saved. */
  async save(address: string, key: string): Promise<void> {
    const keys = { ...(await this.all()), [bare(address)]: key || undefined };
    await this.secrets.store(KEYS, JSON.stringify(keys));
  }

  /** This happens once, so that the old key cannot pass to a server that is chosen later. */
  private async adoptSingleKey(): Promise<Keys> {
    const key = await this.secrets.get(SINGLE_KEY);
    if (!key) return {};
    const address = this.addressInUse();
    const keys = address ? { [bare(address)]: key } : {};
    await this.secrets.store(KEYS, JSON.stringify(keys));
    if (address) await this.secrets.delete(SINGLE_KEY);
    return keys;
  }
}

function bare(address: string): string {
  return address.trim().replace(/\/+$/, "");
}
