// The calls and definitions that the TypeScript compiler finds, in JavaScript too.
"use strict";
const fs = require("fs");
const path = require("path");
const ts = require("typescript");

const WRAPPERS = [
  ts.isParenthesizedExpression,
  ts.isNonNullExpression,
  ts.isSatisfiesExpression,
  ts.isAssertionExpression,
  ts.isExpressionWithTypeArguments,
];
const DECLARATIONS = [
  ts.isFunctionDeclaration,
  ts.isClassDeclaration,
  ts.isInterfaceDeclaration,
  ts.isTypeAliasDeclaration,
  ts.isEnumDeclaration,
  ts.isEnumMember,
  ts.isModuleDeclaration,
  ts.isMethodDeclaration,
  ts.isAccessor,
  ts.isPropertyDeclaration,
];

function unwrap(node) {
  while (WRAPPERS.some((is) => is(node))) node = node.expression;
  return node;
}

/** The token by which `callee` is called, if it has one. */
function nameCalled(callee) {
  callee = unwrap(callee);
  if (ts.isPropertyAccessExpression(callee)) return callee.name;
  if (ts.isIdentifier(callee) || callee.kind === ts.SyntaxKind.SuperKeyword) return callee;
}

function isRequire(node) {
  if (!ts.isCallExpression(node) || node.expression.getText() !== "require") return false;
  return node.arguments.length === 1 && ts.isStringLiteralLike(node.arguments[0]);
}

function isImported(value) {
  value = unwrap(value);
  if (ts.isPropertyAccessExpression(value)) return isImported(value.expression);
  if (ts.isAwaitExpression(value)) return value.expression.expression?.kind === ts.SyntaxKind.ImportKeyword;
  return isRequire(value);
}

/** `f.call(this)` and `f.apply(null, xs)` are calls of `f`. */
function calleeOf(call) {
  const callee = call.expression;
  if (!ts.isPropertyAccessExpression(callee) || !["call", "apply"].includes(callee.name.text)) return callee;
  const isNamed = ts.isIdentifier(callee.expression) || ts.isPropertyAccessExpression(callee.expression);
  const isBound = ["this", "null", "undefined"].includes(call.arguments[0]?.getText());
  return isNamed && isBound ? callee.expression : callee;
}

function callOf(node) {
  if (ts.isCallExpression(node)) return isRequire(node) ? undefined : nameCalled(calleeOf(node));
  if (ts.isNewExpression(node) || ts.isDecorator(node)) return nameCalled(node.expression);
  if (ts.isTaggedTemplateExpression(node)) return nameCalled(node.tag);
  if (ts.isJsxOpeningLikeElement(node)) {
    const isElement = ts.isIdentifier(node.tagName) && /^[a-z]/.test(node.tagName.text);
    return isElement ? undefined : nameCalled(node.tagName);
  }
}

function isFunctionOrClass(value) {
  return value && (ts.isArrowFunction(value) || ts.isFunctionExpression(value) || ts.isClassExpression(value));
}

/** Whether a variable is the first of its name in a file or a namespace. */
function isSharedVariable(node, declared) {
  const declaration = ts.isBindingElement(node) ? ts.walkUpBindingElementsAndPatterns(node) : node;
  if (!ts.isVariableDeclaration(declaration) || !ts.isVariableStatement(declaration.parent.parent)) return false;
  if (declaration.initializer && isImported(declaration.initializer)) return false;
  const scope = declaration.parent.parent.parent;
  if (!ts.isSourceFile(scope) && !ts.isModuleBlock(scope)) return false;
  const key = `${scope.pos} ${node.name.text}`;
  return !declared.has(key) && declared.add(key);
}

/** Whether a signature belongs to an interface, or to the object type that an alias names. */
function isInNamedType(signature) {
  let holder = signature.parent;
  if (ts.isInterfaceDeclaration(holder)) return true;
  do holder = holder.parent;
  while (ts.isUnionTypeNode(holder) || ts.isIntersectionTypeNode(holder) || ts.isParenthesizedTypeNode(holder));
  return ts.isTypeAliasDeclaration(holder);
}

/** The signatures of an overloaded function are one symbol: its body, or else the first of them. */
function isOverloadSignature(node) {
  if (!ts.isFunctionLike(node) || node.body) return false;
  const siblings = node.parent.members ?? node.parent.statements ?? [];
  const isNamesake = (other) => ts.isFunctionLike(other) && other.name?.getText() === node.name?.getText();
  return siblings.some((other) => isNamesake(other) && (other.body || other.pos < node.pos));
}

function definitionOf(node, declared) {
  if (isOverloadSignature(node)) return;
  if (ts.isConstructorDeclaration(node)) {
    return node.getChildren().find((child) => child.kind === ts.SyntaxKind.ConstructorKeyword);
  }
  if (!node.name || !ts.isMemberName(node.name) || node.flags & ts.NodeFlags.GlobalAugmentation) return;
  if (ts.isModuleDeclaration(node) && ts.isModuleDeclaration(node.parent)) return;
  if (DECLARATIONS.some((is) => is(node)) || ts.isParameterPropertyDeclaration(node, node.parent)) return node.name;
  if (ts.isMethodSignature(node)) return node.name;
  if (ts.isPropertySignature(node) && isInNamedType(node)) return node.name;
  if (ts.isPropertyAssignment(node) && isFunctionOrClass(node.initializer)) return node.name;
  if (ts.isVariableDeclaration(node) && isFunctionOrClass(node.initializer)) return node.name;
  if (ts.isVariableDeclaration(node) || ts.isBindingElement(node)) {
    return isSharedVariable(node, declared) ? node.name : undefined;
  }
  // One that is given to a variable or a member goes by the name of that.
  const isHeld = node.parent.initializer === node || ts.isBinaryExpression(node.parent);
  if (isFunctionOrClass(node) && !isHeld) return node.name;
}

/** The text of a name. That of `namespace A.B {}` is `A.B`. */
function spell(token) {
  const inner = ts.isModuleDeclaration(token.parent) && token.parent.body;
  return inner && ts.isModuleDeclaration(inner) ? `${token.text}.${spell(inner.name)}` : token.getText();
}

function syntaxError(source) {
  const options = { allowJs: true, noLib: true, noResolve: true, types: [] };
  const host = { ...ts.createCompilerHost(options), getSourceFile: () => source };
  const [first] = ts.createProgram([source.fileName], options, host).getSyntacticDiagnostics(source);
  return first && ts.flattenDiagnosticMessageText(first.messageText, " ");
}

function rowsOf(root, file) {
  const text = fs.readFileSync(path.join(root, file), "utf8");
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  const error = syntaxError(source);
  if (error) return [`${file}\t0\terror\t${error}\n`];

  const rows = [];
  const add = (kind, token) => {
    if (!token) return;
    const line = source.getLineAndCharacterOfPosition(token.getStart()).line + 1;
    rows.push(`${file}\t${line}\t${kind}\t${spell(token)}\n`);
  };
  const declared = new Set();
  const visit = (node) => {
    add("call", callOf(node));
    add("def", definitionOf(node, declared));
    ts.forEachChild(node, visit);
  };
  visit(source);
  return rows;
}

for (const file of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  process.stdout.write(rowsOf(process.argv[2], file).join(""));
}
