/** The life of the server process: finding it, starting it, and keeping its settings current. */

import {
  EventEmitter,
  type ExtensionContext,
  type LogOutputChannel,
  window,
  workspace,
} from "vscode";
import {
  DidChangeConfigurationNotification,
  type ExecuteCommandSignature,
  type LanguageClient,
  State,
} from "vscode-languageclient/node";
import { createClient, startInTime } from "./client";
import type { Installer } from "./installer";
import { selectedInterpreter } from "./interpreter";
import type { Keyring } from "./keyring";
import { locateServer } from "./locate";
import { showFailure } from "./messages";
import { Proposals } from "./proposals";
import { keysNotification, type Status, statusNotification } from "./protocol";
import { serverPath, serverSettings } from "./settings";

export type ConnectionStatus = Status | { state: "starting" | "missing" | "stopped" };

/** Runs around each of the server's commands, and calls `next` to let it through. */
export type CommandWrapper = (
  connection: Connection,
  command: string,
  args: unknown[],
  next: ExecuteCommandSignature,
) => Promise<unknown>;

export class Connection {
  private readonly statusChanged = new EventEmitter<ConnectionStatus>();
  readonly onDidChangeStatus = this.statusChanged.event;
  private readonly proposals = new Proposals();
  private client: LanguageClient | undefined;
  private program: string | undefined;
  private lastChange = Promise.resolve();
  /** The commands that the server is working on. */
  private readonly running = new Set<Promise<unknown>>();

  constructor(
    private readonly context: ExtensionContext,
    readonly installer: Installer,
    private readonly keyring: Keyring,
    private readonly log: LogOutputChannel,
    private readonly wrapCommand: CommandWrapper,
  ) {
    context.subscriptions.push(this.proposals);
  }

  /** Returns the client once any start in progress is over, unless no server runs. */
  async ready(): Promise<LanguageClient | undefined> {
    await this.lastChange;
    return this.client?.isRunning() ? this.client : undefined;
  }

  /** Restarts the server. `whileStopped` may change its files, which Windows locks as it runs. */
  restart(whileStopped?: () => Promise<void>): Promise<void> {
    return this.inTurn(async () => {
      await this.shutDown();
      this.announce({ state: "starting" });
      await whileStopped?.();
      await this.start();
    });
  }

  /** Applies the current settings and keys. If they lead to another server, work ends first. */
  refresh(): Promise<void> {
    return this.inTurn(async () => {
      // A wrong path counts as another server, and the start then reports it.
      if ((await this.locate().catch(() => null)) !== this.program) {
        if (!this.running.size) {
          await this.shutDown();
          return this.start();
        }
        void Promise.allSettled(this.running).then(() => this.refresh());
      }
      if (!this.client?.isRunning()) return;
      const [keys, settings] = [await this.keyring.all(), { slice: await serverSettings() }];
      await this.client.sendNotification(keysNotification, { keys: JSON.stringify(keys) });
      await this.client.sendNotification(DidChangeConfigurationNotification.type, { settings });
    });
  }

  /** Holds commands back until `write` has ended and the server has all that it wrote. */
  async changeSettings(write: () => Promise<void>): Promise<void> {
    const written = this.lastChange.then(write);
    this.lastChange = written.catch(() => undefined); // The caller hears of a failure.
    await Promise.all([written, this.refresh()]);
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.shutDown());
  }

  /** Runs changes one at a time, since two starts at once would register each command twice. */
  private inTurn(change: () => Promise<void>): Promise<void> {
    this.lastChange = this.lastChange.then(change).catch(async (error: unknown) => {
      await this.shutDown();
      this.announce({ state: "stopped" });
      showFailure("Slice could not start its server", error, this.log);
    });
    return this.lastChange;
  }

  private async locate(): Promise<string | undefined> {
    return locateServer({
      setting: serverPath(),
      interpreter: await selectedInterpreter(),
      searchPath: process.env.PATH,
      own: await this.installer.environment.installation(),
    });
  }

  private async start(): Promise<void> {
    this.announce({ state: "starting" });
    this.program = undefined;
    const program = await this.locate();
    if (!program) {
      this.announce({ state: "missing" });
      void this.offerInstall();
      return;
    }
    if (program === this.installer.environment.server) await this.installer.updateIfStale();

    this.log.info(`Starting ${program}`);
    const client = createClient({
      program,
      folder: this.workingFolder(),
      keys: await this.keyring.all(),
      settings: await serverSettings(),
      log: this.log,
      proposals: this.proposals,
      executeCommand: (command, args, next) =>
        this.wrapCommand(this, command, args, (...call) => this.track(client, next(...call))),
    });
    client.onNotification(statusNotification, (status) => this.announce(status));
    client.onDidChangeState(({ newState }) => {
      if (client !== this.client) return;
      if (newState === State.Stopped) this.announce({ state: "stopped" });
      if (newState !== State.Running) return;
      this.announce({ state: "idle", model: "", message: "" });
      // After a crash, the client starts the server again with the keys of the first start.
      void this.refresh();
    });
    this.program = program;
    this.client = client;
    await startInTime(client, program);
  }

  private track(client: LanguageClient, result: unknown): Promise<unknown> {
    const command = Promise.resolve(result).catch((error: unknown) => {
      if (client === this.client) throw error; // Or else `shutDown` has told the user.
    });
    this.running.add(command);
    return command.finally(() => this.running.delete(command));
  }

  private announce(status: ConnectionStatus): void {
    this.statusChanged.fire(status);
  }

  private async shutDown(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client && this.running.size) {
      void window.showWarningMessage(
        "Slice was stopped in the middle of a job. Run the action again.",
      );
    }
    // A server that does not stop in time is killed, which must not hold up the next one.
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  private async offerInstall(): Promise<void> {
    if (await this.installer.askForServer()) {
      await this.restart(() => this.installer.install("light"));
    }
  }

  /** Python can import from its working folder, so an untrusted one is never used. */
  private workingFolder(): string {
    const project = workspace.isTrusted ? workspace.workspaceFolders?.[0] : undefined;
    return project?.uri.fsPath ?? this.context.extensionPath;
  }
}
