#!/bin/sh
# Builds and runs SwiftParser.swift with the SwiftSyntax of the toolchain, so that no package is downloaded.
set -e
host=$(swiftc -print-target-info | sed -n 's/.*"runtimeResourcePath": "\(.*\)".*/\1/p')/host
build=$(mktemp -d)
trap 'rm -r "$build"' EXIT

swiftc -module-name Census -I "$host" -L "$host" -Xlinker -rpath -Xlinker "$host" \
    SwiftParser.swift -o "$build/parser" >&2
"$build/parser" "$1"
