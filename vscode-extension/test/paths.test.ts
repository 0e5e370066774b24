import assert from "node:assert/strict";
import { homedir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { expandPath } from "../src/paths";

const project = path.resolve("/projects/$&shop");

test("a path is taken from the project's folder", () => {
  const python = path.join(project, ".venv", "python");
  assert.equal(expandPath(".venv/python", project), python);
  assert.equal(expandPath("${workspaceFolder}/.venv/python", project), python);
});

test("a leading tilde is the home folder", () => {
  assert.equal(expandPath("~/python", project), path.join(homedir(), "python"));
});

test("a bare name is left for PATH", () => {
  assert.equal(expandPath("python3.12", project), "python3.12");
});
