// The calls and definitions in C# files, from Roslyn's syntax tree. No symbol is defined for `#if`.

using System;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var options = new CSharpParseOptions(LanguageVersion.Latest, kind: SourceCodeKind.Regular)
    .WithFeatures([new("FileBasedProgram", "true")]);
while (Console.ReadLine() is string file)
{
    var tree = CSharpSyntaxTree.ParseText(File.ReadAllText(Path.Combine(args[0], file)), options);
    if (tree.GetDiagnostics().FirstOrDefault(d => d.Severity == DiagnosticSeverity.Error) is { } error)
    {
        Console.WriteLine($"{file}\t0\terror\t{error}");
        continue;
    }
    foreach (var node in tree.GetRoot().DescendantNodes())
    {
        Print(file, "call", CalledName(node));
        Print(file, "def", DefinedName(node));
    }
}

static void Print(string file, string kind, SyntaxToken name)
{
    if (name.Text.Length > 0)
    {
        var line = name.GetLocation().GetLineSpan().StartLinePosition.Line + 1;
        // codalog knows the call `base(...)` by the name that other languages give it.
        var text = name.IsKind(SyntaxKind.BaseKeyword) ? "super" : name.Text;
        Console.WriteLine($"{file}\t{line}\t{kind}\t{text}");
    }
}

static SyntaxToken LastName(SyntaxNode node) => node switch
{
    SimpleNameSyntax name => name.Identifier,
    QualifiedNameSyntax path => path.Right.Identifier,
    AliasQualifiedNameSyntax path => path.Name.Identifier,
    MemberAccessExpressionSyntax member => member.Name.Identifier,
    MemberBindingExpressionSyntax member => member.Name.Identifier,
    _ => default,
};

static SyntaxToken CalledName(SyntaxNode node) => node switch
{
    // `nameof` is an operator, though it is parsed as a call.
    InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } } => default,
    InvocationExpressionSyntax call => LastName(call.Expression),
    ObjectCreationExpressionSyntax creation => LastName(creation.Type),
    ImplicitObjectCreationExpressionSyntax creation => creation.NewKeyword,
    PrimaryConstructorBaseTypeSyntax parent => LastName(parent.Type),
    ConstructorInitializerSyntax call => call.ThisOrBaseKeyword,
    _ => default,
};

static SyntaxToken DefinedName(SyntaxNode node) => node switch
{
    BaseTypeDeclarationSyntax type => type.Identifier,
    DelegateDeclarationSyntax type => type.Identifier,
    MethodDeclarationSyntax method => method.Identifier,
    LocalFunctionStatementSyntax function => function.Identifier,
    ConstructorDeclarationSyntax constructor => constructor.Identifier,
    PropertyDeclarationSyntax property => property.Identifier,
    EventDeclarationSyntax member => member.Identifier,
    EnumMemberDeclarationSyntax member => member.Identifier,
    VariableDeclaratorSyntax { Parent.Parent: BaseFieldDeclarationSyntax } field => field.Identifier,
    ParameterSyntax { Parent.Parent: RecordDeclarationSyntax } property => property.Identifier,
    _ => default,
};
