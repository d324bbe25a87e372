// editor.js FOLDER ENTRY [commands]: activates a VS Code extension in a stand-in for the editor,
// and then perhaps runs each command that it registered.
"use strict";
const Module = require("module");
const os = require("os");
const path = require("path");
const { spawn } = require("child_process");

const [folder, entry, mode] = process.argv.splice(2);
const LINGER_MS = 600000;
const commands = [];

// Answers every use with more of itself, except for what `known` has.
function anything(known = {}) {
  return new Proxy(function () {}, {
    get(target, key) {
      if (Object.hasOwn(known, key)) return known[key];
      if (key === "prototype") return target.prototype;
      if (key === Symbol.toPrimitive) return () => "";
      if (key === Symbol.iterator) return function* () {};
      return key === "then" ? undefined : anything();
    },
    // Bundlers copy a module's members before they use them.
    ownKeys: (target) => [...new Set([...Reflect.ownKeys(target), ...Object.keys(known)])],
    getOwnPropertyDescriptor: (target, key) =>
      Reflect.getOwnPropertyDescriptor(target, key) ??
      (Object.hasOwn(known, key) ? { configurable: true, enumerable: true } : undefined),
    getPrototypeOf: () => anything(),
    set: () => true,
    apply: () => anything(),
    construct: () => anything(),
  });
}

const uri = (file) => anything({ fsPath: file, path: file, scheme: "file" });
const state = { get: (_key, otherwise) => otherwise, update: async () => {} };
const vscode = anything({
  version: "1.90.0",
  commands: anything({ registerCommand: (_name, run) => (commands.push(run), anything()) }),
  window: anything({
    createTerminal: () =>
      anything({ sendText: (text) => spawn("bash", ["-c", text], { stdio: "inherit" }) }),
  }),
  workspace: anything({
    rootPath: process.cwd(),
    workspaceFolders: [{ uri: uri(process.cwd()), name: "project", index: 0 }],
    getConfiguration: () => anything(state),
  }),
});
const load = Module._load;
Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));

async function main() {
  setTimeout(() => process.exit(0), LINGER_MS).unref();
  const extension = require(path.resolve(folder, entry));
  await extension.activate?.(
    anything({
      subscriptions: [],
      extensionPath: folder,
      extensionUri: uri(folder),
      globalStorageUri: uri(os.tmpdir()),
      globalState: anything(state),
      workspaceState: anything(state),
      asAbsolutePath: (file) => path.join(folder, file),
    }),
  );
  if (mode !== "commands") return;
  process.on("uncaughtException", () => {});
  for (const run of commands) setImmediate(run);
}

main();
