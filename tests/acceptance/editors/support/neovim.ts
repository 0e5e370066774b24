/** A real Neovim, set up with the very lines that docs/editors.md gives. */

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { attach, type NeovimClient } from "neovim";
import { becomes } from "./eventually";
import { cleanEnvironment, makeScratch, NEOVIM, REPOSITORY, SERVER } from "./paths";

export class Neovim {
  readonly project: string;
  private readonly scratch: string;
  private readonly child: ChildProcess;
  private readonly client: NeovimClient;

  constructor(environment: NodeJS.ProcessEnv) {
    const { scratch, project } = makeScratch();
    const setup = path.join(scratch, "init.lua");
    writeFileSync(setup, documentedSetup());
    this.scratch = scratch;
    this.project = project;
    this.child = spawn(NEOVIM, ["--clean", "--embed", "--headless", "-n", "-u", setup], {
      cwd: project,
      env: {
        ...cleanEnvironment(path.dirname(SERVER)),
        ...environment,
        XDG_STATE_HOME: scratch,
        SLICE_CACHE_DIR: path.join(scratch, "cache"),
      },
    });
    this.client = attach({ proc: this.child });
  }

  readonly text = () => this.lua("return table.concat(vim.fn.getline(1, '$'), '\\n')");
  readonly messages = () => this.lua("return vim.fn.execute('messages')");

  readonly floatingText = () =>
    this.lua(`
      local window = vim.b.lsp_floating_preview
      return window and table.concat(vim.fn.getbufline(vim.fn.winbufnr(window), 1, '$'), '\\n') or ''
    `);

  readonly lenses = () =>
    this.lua(`
      return vim.iter(vim.lsp.codelens.get({ bufnr = 0 })):map(function(item)
        return item.lens.command.title
      end):join('\\n')
    `);

  /** One line for each: its code, and the text that it covers. */
  readonly diagnostics = () =>
    this.lua(`
      return vim.iter(vim.diagnostic.get(0)):map(function(item)
        local covered = vim.api.nvim_buf_get_text(0, item.lnum, item.col, item.end_lnum, item.end_col, {})
        return item.code .. ': ' .. table.concat(covered, ' ')
      end):join('\\n')
    `);

  /** The places that the diagnostics link to, each as a file's name and a line. */
  readonly links = () =>
    this.lua(`
      return vim.iter(vim.diagnostic.get(0)):map(function(item)
        return item.user_data.lsp.relatedInformation
      end):flatten():map(function(item)
        return vim.fs.basename(item.location.uri) .. ':' .. item.location.range.start.line + 1
      end):join('\\n')
    `);

  readonly suggestions = () =>
    this.lua(`
      return vim.iter(vim.fn.complete_info({ 'items' }).items):map(function(item)
        return item.abbr
      end):join(' ')
    `);

  /** Goes to another file, and keeps the unsaved text of this one. */
  async switchTo(name: string): Promise<void> {
    await this.client.command(`hide edit ${name}`);
  }

  /** Opens a fresh copy of a file, with the cursor on the name of its first function. */
  async open(name: string): Promise<void> {
    await this.client.command(`%bwipeout! | edit ${name} | normal! w`);
    await this.client.command("messages clear");
    await becomes(() => this.lua("return tostring(#vim.lsp.get_clients({ bufnr = 0 }))"), "1");
  }

  async type(keys: string): Promise<void> {
    await this.lua("vim.api.nvim_feedkeys(vim.keycode(...), 'tx', false) return ''", keys);
  }

  /** Unlike `type`, it stays in insert mode, where a menu of completions can open. */
  async press(keys: string): Promise<void> {
    await this.client.input(keys);
  }

  async runAction(title: string): Promise<void> {
    const choose = `
      local title = ...
      vim.lsp.buf.code_action({ apply = true, filter = function(item) return item.title == title end })
      return ''
    `;
    await this.lua(choose, title);
  }

  /** Answers the next question with the choice whose title matches, as a picker plugin would. */
  async willAnswer(title: string): Promise<void> {
    const choose = `
      local title = ...
      vim.ui.select = function(items, options, done)
        vim.notify(options.prompt)
        done(vim.iter(items):find(function(item) return item.title == title end))
      end
      return ''
    `;
    await this.lua(choose, title);
  }

  async stop(): Promise<void> {
    this.child.kill();
    await once(this.child, "exit");
    rmSync(this.scratch, { recursive: true, force: true });
  }

  private async lua(code: string, ...args: string[]): Promise<string> {
    const result = await this.client.lua(code, args);
    assert(typeof result === "string");
    return result;
  }
}

function documentedSetup(): string {
  const manual = readFileSync(path.join(REPOSITORY, "docs/editors.md"), "utf8");
  const setup = /```lua\n(.*?)```/s.exec(manual)?.[1];
  assert(setup, "docs/editors.md should have a Lua block");
  return setup;
}
