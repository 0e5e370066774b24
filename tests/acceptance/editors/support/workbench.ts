/** What a user does in VS Code and sees there. Every selector is in this file. */

import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import { eventually, shows } from "./eventually";

/** How long to wait before asking again for a hover or a menu that came up empty. */
const RETRY_MS = 5000;
const LENS = ":is(.editor-instance, .notebookOverlay) .codelens-decoration a";
const STATUS = '[id="slice-lsp.slice-lsp.status"]';
const EDITOR = ":is(.editor-instance, .notebookOverlay:focus-within)";

export class Workbench {
  constructor(
    readonly page: Page,
    readonly project: string,
  ) {}

  readonly lenses = () => this.read(LENS);
  readonly notifications = () => this.read(".notification-list-item-message");
  readonly dialog = () => this.read(".monaco-dialog-box .dialog-message-container");
  readonly status = () => this.read(STATUS);
  readonly tabs = () => this.read(".tab .label-name");
  readonly choices = () => this.read(".quick-input-list-entry .label-name");
  readonly suggestions = () => this.read(".suggest-widget .monaco-list-row .label-name");
  readonly spinners = () =>
    this.visible(".notification-list-item .monaco-progress-container.active").count();
  readonly proposal = () => this.read(".monaco-diff-editor .editor.modified .view-line");
  readonly output = () => this.read(".output-view .view-line");

  /** VS Code reuses the elements of lines, so their order is that of their places on screen. */
  readonly text = async (): Promise<string> => {
    const lines = await this.visible(`${EDITOR} .view-lines > .view-line`).evaluateAll((all) =>
      all.map((line) => ({ top: line.getBoundingClientRect().top, text: line.textContent })),
    );
    lines.sort((a, b) => a.top - b.top);
    return plain(lines.map(({ text }) => text).join("\n")).trimEnd();
  };

  /** The characters that lie over the extension's tint, which is drawn in a layer of its own. */
  readonly tinted = async (): Promise<string> => {
    const tints = this.visible('.view-overlays [class*="TextEditorDecorationType"]');
    const pieces = await tints.evaluateAll((all) =>
      all.map((tint) => {
        const { left, right, top, height } = tint.getBoundingClientRect();
        const from = document.caretPositionFromPoint(left + 1, top + height / 2);
        const to = document.caretPositionFromPoint(right - 1, top + height / 2);
        if (!from || !to) return "";
        const range = document.createRange();
        range.setStart(from.offsetNode, from.offset);
        range.setEnd(to.offsetNode, to.offset);
        return range.toString();
      }),
    );
    return plain(pieces.join("\n"));
  };

  squiggles(severity: "error" | "warning" | "info" | "hint"): Promise<number> {
    return this.page.locator(`${EDITOR} .squiggly-${severity}`).count();
  }

  async ready(timeout: number): Promise<void> {
    await this.visible(".explorer-folders-view .monaco-list-row").first().waitFor({ timeout });
  }

  async open(name: string): Promise<void> {
    await this.visible(`.explorer-folders-view .monaco-list-row[aria-label^="${name}"]`).dblclick();
    await this.visible(`.editor-instance .monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  }

  /** Opens a file with one click, in the tab that the next such file takes over. */
  async preview(name: string): Promise<void> {
    await this.visible(`.explorer-folders-view .monaco-list-row[aria-label^="${name}"]`).click();
    await this.visible(`.editor-instance .monaco-editor[data-uri$="/${name}"]`).waitFor();
  }

  /** Opens the Problems panel, which gives each problem's message, code, place and links. */
  async showProblems(): Promise<() => Promise<string>> {
    await this.runCommand("View: Focus Problems");
    return () => this.read(".markers-panel .monaco-list-row");
  }

  async chooseModel(row: string): Promise<void> {
    await this.runCommand("Slice: Choose Model");
    await this.askedFor("Which model");
    await this.answer(row, row);
  }

  async openFirstCell(notebook: string): Promise<void> {
    await this.visible(".explorer-folders-view .monaco-list-row", notebook).dblclick();
    await this.clickLine("def");
  }

  /** Puts the cursor at the end of a line of a notebook. */
  async clickLine(text: string): Promise<void> {
    await this.visible(".notebookOverlay .view-line", text).first().click();
  }

  async discardEditor(): Promise<void> {
    await this.runCommand("View: Revert and Close Editor");
    await this.visible(".tab.dirty").waitFor({ state: "hidden" });
  }

  async openUntitled(language: string): Promise<void> {
    await this.runCommand("File: New Untitled Text File");
    await this.visible('.monaco-editor.focused[data-uri^="untitled:"]').waitFor();
    await this.visible('[id="status.editor.mode"]').click();
    await this.answer(language, language);
    await this.visible('[id="status.editor.mode"]', language).waitFor();
  }

  /** Typing would bring auto-indentation and auto-closed quotes with it. */
  async paste(text: string): Promise<void> {
    await this.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await this.page.evaluate((value) => navigator.clipboard.writeText(value), text);
    await this.page.keyboard.press("Control+V");
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.quickOpen(`:${line}:${column}`, `line ${line}`);
    await shows(() => this.read('[id="status.editor.selection"]'), RegExp(`Ln ${line}, `));
  }

  async runCommand(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title);
  }

  /** Types into the quick input, and then picks the row named, or else accepts the text. */
  async answer(text: string, row?: string): Promise<void> {
    await this.visible(".quick-input-box input").fill(text);
    if (row) await this.visible(".quick-input-list-entry", row).first().click();
    else await this.page.keyboard.press("Enter");
  }

  async askedFor(title: string): Promise<void> {
    await this.visible(".quick-input-title", title).waitFor();
  }

  async hover(line: number, column: number, expected: RegExp): Promise<string> {
    return eventually(async () => {
      await this.goTo(line, column);
      return this.hoverAtCursor(expected);
    });
  }

  async hoverAtCursor(expected: RegExp): Promise<string> {
    await this.page.keyboard.press("Control+K");
    await this.page.keyboard.press("Control+I");
    return shows(() => this.read(".monaco-hover:not(.hidden)"), expected, RETRY_MS);
  }

  /** Opens the Ctrl+. menu once it offers `title`, and returns all that it offers. */
  async actions(line: number, column: number, title: string): Promise<string> {
    return eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.goTo(line, column);
      await this.page.keyboard.press("Control+.");
      return shows(() => this.read(".action-widget .action .title"), RegExp(title), RETRY_MS);
    });
  }

  async runAction(line: number, column: number, title: string): Promise<void> {
    const offered = await this.actions(line, column, title);
    assert.equal(offered.split("\n")[0], title, "the action should be the first, for Enter");
    await this.page.keyboard.press("Enter");
  }

  async clickLens(title: string): Promise<void> {
    await this.visible(LENS, title).click();
  }

  /** Clicks a button of a notification or a dialog: of the one that says `hasText`, if given. */
  async clickButton(label: string, hasText?: string): Promise<void> {
    const places = this.visible(".notification-list-item, .monaco-dialog-box", hasText);
    await places.getByRole("button", { name: label, exact: true }).click();
  }

  async clickStatus(): Promise<void> {
    await this.visible(STATUS).click();
  }

  async rename(name: string, newName: string): Promise<void> {
    await this.visible(`.explorer-folders-view .monaco-list-row[aria-label^="${name}"]`).click({
      button: "right",
    });
    await this.page.keyboard.press("Escape");
    await this.page.keyboard.press("F2");
    await this.visible(".explorer-folders-view input").fill(newName);
    await this.page.keyboard.press("Enter");
    await shows(this.tabs, RegExp(newName));
  }

  async saveKey(key: string): Promise<void> {
    await this.runCommand("Slice: Set API Key");
    await this.askedFor("API key");
    await this.answer(key);
    await shows(this.notifications, /is saved/);
  }

  async grantTrust(): Promise<void> {
    await this.clickStatus();
    const editor = this.visible(".workspace-trust-editor");
    await editor.getByRole("button", { name: /^Trust(,|$)/ }).click();
    await editor.getByText("You trust this folder").waitFor();
    await this.visible(".monaco-modal-editor-block .codicon-close").first().click();
  }

  /** Leaves no edit, popup or notification behind for the next check. */
  async tidy(): Promise<void> {
    await this.page.keyboard.press("Escape");
    await this.runCommand("Notifications: Clear All Notifications");
    await this.runCommand("File: Revert File");
    await this.visible(".tab.dirty").waitFor({ state: "hidden" });
  }

  /** An editor that takes the focus late closes the palette, which then has to be opened again. */
  private async quickOpen(text: string, row: string): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.visible(".quick-input-box input").fill(text, { timeout: RETRY_MS });
      await this.visible(".quick-input-list-entry", row).first().click({ timeout: RETRY_MS });
    });
  }

  private visible(selector: string, hasText?: string): Locator {
    return this.page.locator(selector, { hasText }).filter({ visible: true });
  }

  private async read(selector: string): Promise<string> {
    return plain((await this.visible(selector).allInnerTexts()).join("\n")).trim();
  }
}

function plain(text: string): string {
  return text.replaceAll("\u00a0", " ");
}
