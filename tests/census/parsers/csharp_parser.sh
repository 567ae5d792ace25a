#!/bin/sh
# Builds and runs CSharpParser.cs with the Roslyn of the .NET SDK, so that no package is downloaded.
set -e
sdk=$(dotnet --list-sdks | sed -n '$s/^\(.*\) \[\(.*\)\]$/\2\/\1/p')
runtime=$(dotnet --list-runtimes | sed -n 's/^Microsoft.NETCore.App \(.*\) \[\(.*\)\]$/\2\/\1/p' | tail -n 1)
roslyn=$sdk/Roslyn/bincore
build=$(mktemp -d)
trap 'rm -r "$build"' EXIT

cp "$roslyn/Microsoft.CodeAnalysis.dll" "$roslyn/Microsoft.CodeAnalysis.CSharp.dll" "$build"
cp "$roslyn/csc.runtimeconfig.json" "$build/parser.runtimeconfig.json"
printf -- '-r:"%s"\n' "$runtime"/System.*.dll "$build"/*.dll > "$build/references"
dotnet "$roslyn/csc.dll" -nologo -out:"$build/parser.dll" @"$build/references" CSharpParser.cs >&2
dotnet "$build/parser.dll" "$1"
