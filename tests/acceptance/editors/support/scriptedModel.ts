/** An OpenAI-compatible server whose reply, and the moment of it, belong to the test. */

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { becomes } from "./eventually";

const CANDIDATES = 5;
export const REPAIRS = 4;

export const RIGHT_BODY = "def split_bill(total, people):\n    return round(total / people, 2)";
export const WRONG_BODY = "def split_bill(total, people):\n    return total / people";

export class ScriptedModel {
  lastRequest: IncomingMessage | undefined;
  private readonly waiting = new Set<ServerResponse>();
  private readonly server = createServer((request, response) => {
    this.lastRequest = request;
    request.resume().on("end", () => this.waiting.add(response));
    response.on("close", () => this.waiting.delete(response));
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  get settings(): { baseUrl: string; model: string } {
    const { port } = this.server.address() as AddressInfo;
    return { baseUrl: `http://127.0.0.1:${port}/v1`, model: "scripted" };
  }

  /** Resolves once a generation is waiting for all its candidates. */
  asked(count = CANDIDATES): Promise<void> {
    return becomes(() => this.waiting.size, count);
  }

  /** Resolves once every request has been hung up on. */
  abandoned(): Promise<void> {
    return becomes(() => this.waiting.size, 0);
  }

  async answer(code: string, count = CANDIDATES): Promise<void> {
    await this.asked(count);
    const message = { role: "assistant", content: "```python\n" + code + "\n```" };
    const completion = JSON.stringify({ choices: [{ index: 0, message, finish_reason: "stop" }] });
    for (const response of this.waiting) {
      response.setHeader("Content-Type", "application/json").end(completion);
    }
    this.waiting.clear();
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }
}
