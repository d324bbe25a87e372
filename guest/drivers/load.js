// load.js import|call NAME: loads a package of this folder's node_modules, as an ES module and by
// require. With `call`, it also loads the package's other entry points and calls what they export.
"use strict";
const fs = require("fs");
const path = require("path");
const vm = require("vm");

const [mode, name] = process.argv.splice(2);
const here = path.resolve("index.js");
const requireHere = require("module").createRequire(here);
const MAX_ENTRIES = 20;
const ARGUMENT = "test value"; // With a space, so that no function can take it for a host.
const CALL_MS = 10000; // Under emulation, loading `https` alone takes seconds.
const BUDGET_MS = 15000; // Of processor time: for the calls, and again for what they leave running.
const LINGER_MS = 120000;
const exit = process.exit.bind(process);

// An import resolves from the module in which it is written, so this one lies in the project.
function importHere(specifier) {
  const module = new (require("module"))(here);
  module._compile("module.exports = (name) => import(name);", here);
  return module.exports(specifier);
}

// A package may give each of the two ways a file of its own. It is enough that one works.
async function load(specifier) {
  let loaded;
  try {
    loaded = requireHere(specifier);
  } catch (error) {
    const isModule = ["ERR_REQUIRE_ESM", "ERR_PACKAGE_PATH_NOT_EXPORTED"].includes(error.code);
    if (!isModule) throw error;
    return importHere(specifier);
  }
  if (manifest().exports) await importHere(specifier).catch(() => {});
  return loaded;
}

function manifest() {
  return JSON.parse(fs.readFileSync(`node_modules/${name}/package.json`, "utf8").trim());
}

function entryPoints() {
  const keys = Object.keys(Object(manifest().exports)).filter((key) => key.startsWith("."));
  const named = keys.filter((key) => key !== "." && !/\*|\/$|\.(json|css|ts)$/.test(key));
  const hasMain = keys.length === 0 || keys.includes(".");
  return [...(hasMain ? [name] : []), ...named.map((key) => name + key.slice(1))];
}

// A module's own functions, and those of its default export.
function* functionsOf(value, owner, depth) {
  if (typeof value === "function") yield [value, owner];
  if (depth === 0 || value !== Object(value)) return;
  for (const key of Object.keys(value)) {
    try {
      if (depth === 2 && key !== "default") yield* functionsOf(value[key], value, 0);
      else yield* functionsOf(value[key], value, depth - 1);
    } catch {
      // Its getter failed.
    }
  }
}

function call(target, owner) {
  const isClass = /^class\b/.test(Function.prototype.toString.call(target));
  const run = () => (isClass ? new target(ARGUMENT) : target.call(owner, ARGUMENT));
  try {
    globalThis.callNext = run;
    vm.runInThisContext("callNext()", { timeout: CALL_MS });
  } catch {
    // Made-up arguments are often refused.
  }
}

function spentMs(since) {
  const { user, system } = process.cpuUsage(since);
  return (user + system) / 1000;
}

async function callAll() {
  process.on("uncaughtException", () => {});
  process.exit = () => {
    throw new Error("exit");
  };
  setTimeout(() => exit(0), LINGER_MS).unref();
  const entries = entryPoints();
  const found = new Map();
  for (const entry of entries.slice(0, MAX_ENTRIES)) {
    const loaded = await load(entry).catch(() => null);
    for (const [target, owner] of functionsOf(loaded, null, 2)) found.set(target, owner);
  }
  const start = process.cpuUsage();
  let calls = 0;
  for (const [target, owner] of found) {
    if (spentMs(start) > BUDGET_MS) break;
    call(target, owner);
    calls += 1;
  }
  const end = process.cpuUsage();
  setInterval(() => spentMs(end) > BUDGET_MS && exit(0), 3000).unref();
  const loaded = Math.min(entries.length, MAX_ENTRIES);
  fs.writeSync(1, `\ncalled ${calls} of ${found.size} functions, `);
  fs.writeSync(1, `from ${loaded} of ${entries.length} entry points\n`);
}

if (mode === "call") callAll();
else load(entryPoints()[0] ?? name);
