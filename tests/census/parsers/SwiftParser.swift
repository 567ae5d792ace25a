// The calls and definitions in Swift files, from SwiftSyntax. Every branch of an `#if` counts.

import Foundation
import SwiftParser
import SwiftSyntax

/// codalog knows these calls of initialisers by the names that other languages give them.
let siteNames = ["self": "this", "Self": "this", "init": "new"]

func calledName(_ callee: ExprSyntax) -> TokenSyntax? {
    if let name = callee.as(DeclReferenceExprSyntax.self) {
        return name.baseName
    }
    if let member = callee.as(MemberAccessExprSyntax.self) {
        let name = member.declName.baseName
        guard name.text == "init" else { return name }
        // `A.init(x)` is `A(x)`.
        return member.base.flatMap(calledName) ?? name
    }
    if let parent = callee.as(SuperExprSyntax.self) {
        return parent.superKeyword
    }
    if let generic = callee.as(GenericSpecializationExprSyntax.self) {
        return calledName(generic.expression)
    }
    return nil
}

/// The parser has no node for `.some(let x)` in a pattern, or `os(iOS)` in an `#if`, but a call's.
func isCall(_ call: FunctionCallExprSyntax) -> Bool {
    var node = Syntax(call)
    while let parent = node.parent, !parent.is(CodeBlockItemSyntax.self) {
        if parent.is(ExpressionPatternSyntax.self) || node.keyPathInParent == \IfConfigClauseSyntax.condition {
            return false
        }
        node = parent
    }
    return true
}

func definedName(_ node: Syntax) -> TokenSyntax? {
    if let named = node.asProtocol(NamedDeclSyntax.self), !node.is(OperatorDeclSyntax.self),
        !node.is(PrecedenceGroupDeclSyntax.self), !node.is(AssociatedTypeDeclSyntax.self)
    {
        return named.name
    }
    if let variant = node.as(EnumCaseElementSyntax.self) {
        return variant.name
    }
    if let initializer = node.as(InitializerDeclSyntax.self) {
        return initializer.initKeyword
    }
    if let binding = node.as(PatternBindingSyntax.self), let item = binding.parent?.parent?.parent {
        let isTopLevel = item.parent?.parent?.is(SourceFileSyntax.self) ?? false
        if item.is(MemberBlockItemSyntax.self) || isTopLevel {
            return binding.pattern.as(IdentifierPatternSyntax.self)?.identifier
        }
    }
    return nil
}

func report(_ node: Syntax, file: String, lines: SourceLocationConverter) {
    func printRow(_ kind: String, _ name: TokenSyntax?) {
        if let name {
            let line = name.startLocation(converter: lines).line
            let text = name.text.contains(" ") ? name.text : name.text.replacingOccurrences(of: "`", with: "")
            print(file, line, kind, kind == "call" ? siteNames[text] ?? text : text, separator: "\t")
        }
    }
    if let call = node.as(FunctionCallExprSyntax.self), isCall(call) {
        printRow("call", calledName(call.calledExpression))
    }
    printRow("def", definedName(node))
    for child in node.children(viewMode: .sourceAccurate) {
        report(child, file: file, lines: lines)
    }
}

while let file = readLine() {
    let bytes = try Data(contentsOf: URL(fileURLWithPath: "\(CommandLine.arguments[1])/\(file)"))
    let tree = Parser.parse(source: String(decoding: bytes, as: UTF8.self))
    if tree.hasError {
        print(file, 0, "error", "SwiftSyntax finds an error", separator: "\t")
    } else {
        report(Syntax(tree), file: file, lines: SourceLocationConverter(fileName: file, tree: tree))
    }
}
