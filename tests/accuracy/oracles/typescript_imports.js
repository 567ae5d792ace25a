// typescript_imports.js ROOT < files: the file that tsc finds for each import, and whether it emits it.
// Prints `file module target emitted`. The target is `-` for a library, and `?` if tsc finds none.
"use strict";
const fs = require("fs");
const path = require("path");
const ts = require("typescript");

const root = fs.realpathSync(process.argv[2]);
const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
const configs = new Map();

function parsed(configFile) {
  if (!configs.has(configFile)) {
    configs.set(configFile, ts.getParsedCommandLineOfConfigFile(configFile, {}, host));
  }
  return configs.get(configFile);
}

// The config itself, or one that it refers to, if it compiles the file.
function compiling(configFile, file, seen = new Set()) {
  const config = seen.has(configFile) ? undefined : parsed(configFile);
  seen.add(configFile);
  if (!config || config.fileNames.includes(file)) return config;
  const referred = (config.projectReferences ?? []).map((reference) => ts.resolveProjectReferencePath(reference));
  return referred.map((other) => compiling(other, file, seen)).find(Boolean);
}

// As an editor finds it: the nearest config that has the file.
function configOf(file) {
  for (let folder = path.dirname(file); folder.startsWith(root); folder = path.dirname(folder)) {
    const candidates = ["tsconfig.json", "jsconfig.json"].map((name) => path.join(folder, name));
    const found = candidates.filter(ts.sys.fileExists).map((name) => compiling(name, file)).find(Boolean);
    if (found) return found;
  }
}

function specifiers(node, found = []) {
  if (ts.isStringLiteralLike(node) && ts.tryGetImportFromModuleSpecifier(node)) found.push(node);
  ts.forEachChild(node, (child) => void specifiers(child, found));
  return found;
}

function emittedImports(file, text, options) {
  if (ts.isDeclarationFileName(file)) return new Set();
  const compilerOptions = { ...options, module: ts.ModuleKind.Preserve, jsx: ts.JsxEmit.Preserve };
  const { outputText } = ts.transpileModule(text, { fileName: file, compilerOptions });
  const output = ts.createSourceFile("output.jsx", outputText, ts.ScriptTarget.Latest, true);
  return new Set(specifiers(output).map((specifier) => specifier.text));
}

function target(specifier, source, options) {
  const mode = ts.getModeForUsageLocation(source, specifier, options);
  const found = ts.resolveModuleName(specifier.text, source.fileName, options, ts.sys, undefined, undefined, mode);
  if (!found.resolvedModule) return "?";
  const parts = path.relative(root, fs.realpathSync(found.resolvedModule.resolvedFileName)).split(path.sep);
  return parts[0] === ".." || parts.includes("node_modules") ? "-" : parts.join("/");
}

for (const name of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const file = path.join(root, name);
  const options = configOf(file)?.options;
  if (!options) continue;
  const text = ts.sys.readFile(file);
  const impliedNodeFormat = ts.getImpliedNodeFormatForFile(file, undefined, ts.sys, options);
  const source = ts.createSourceFile(file, text, { languageVersion: ts.ScriptTarget.Latest, impliedNodeFormat }, true);
  const emitted = emittedImports(file, text, options);
  for (const specifier of specifiers(source)) {
    console.log([name, specifier.text, target(specifier, source, options), emitted.has(specifier.text)].join("\t"));
  }
}
