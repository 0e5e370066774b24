/** An OpenAI-compatible server whose reply, and the moment of it, belong to the test. */

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { becomes } from "./eventually";

export const RIGHT_BODY = "def split_bill(total, people):\n    return round(total / people, 2)";
export const WRONG_BODY = "def split_bill(total, people):\n    return total / people";

export class ScriptedModel {
  readonly requests: IncomingMessage[] = [];
  /** If set, a completion is refused without it. */
  key: string | undefined;
  private bodies: string[] = [];
  /** The number of the candidate that each request asks for. */
  private readonly waiting = new Map<ServerResponse, number>();
  private readonly server = createServer((request, response) => void this.take(request, response));

  private constructor(readonly name: string) {}

  static async start(name = "scripted"): Promise<ScriptedModel> {
    const model = new ScriptedModel(name);
    await once(model.server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  get baseUrl(): string {
    return `http://127.0.0.1:${this.port}/v1`;
  }

  /** Keeps requests waiting until the next `answer`. */
  hold(): void {
    this.bodies = [];
  }

  /** From now on, gives the nth candidate the nth body, or else the last. */
  answer(...bodies: string[]): void {
    this.bodies = bodies;
    for (const [response, number] of this.waiting) this.complete(response, number);
  }

  asked(): Promise<void> {
    return becomes(() => this.waiting.size > 0, true);
  }

  /** Resolves once every request has been hung up on. */
  abandoned(): Promise<void> {
    return becomes(() => this.waiting.size, 0);
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private async take(request: IncomingMessage, response: ServerResponse): Promise<void> {
    this.requests.push(request);
    if (request.method === "GET") {
      send(response, 200, { data: [{ id: this.name }] });
    } else if (this.key && request.headers.authorization !== `Bearer ${this.key}`) {
      send(response, 401, { error: { message: "wrong key" } });
    } else {
      response.on("close", () => this.waiting.delete(response));
      const { seed } = JSON.parse(await text(request)) as { seed: number };
      if (this.bodies.length) this.complete(response, seed);
      else this.waiting.set(response, seed);
    }
  }

  private complete(response: ServerResponse, number: number): void {
    this.waiting.delete(response);
    const message = {
      role: "assistant",
      content: fenced(this.bodies[number] ?? this.bodies.at(-1)),
    };
    send(response, 200, { choices: [{ index: 0, message, finish_reason: "stop" }] });
  }
}

export function fenced(code = ""): string {
  return "```python\n" + code + "\n```";
}

function send(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
}
