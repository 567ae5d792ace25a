// The calls and definitions that go/ast finds.
package main

import (
	"bufio"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
)

// nameCalled gives the name by which a callee is called, or nil if it has none.
func nameCalled(callee ast.Expr) *ast.Ident {
	switch callee := callee.(type) {
	case *ast.Ident:
		return callee
	case *ast.SelectorExpr:
		return callee.Sel
	case *ast.ParenExpr:
		return nameCalled(callee.X)
	case *ast.IndexListExpr:
		return nameCalled(callee.X)
	case *ast.IndexExpr:
		if mayBeType(callee.Index) {
			return nameCalled(callee.X)
		}
	}
	return nil
}

// mayBeType tells `f[T]()` from `table[i+1]()`, as far as syntax can.
func mayBeType(index ast.Expr) bool {
	switch index := index.(type) {
	case *ast.Ident, *ast.ArrayType, *ast.MapType, *ast.ChanType, *ast.FuncType, *ast.StructType,
		*ast.InterfaceType, *ast.IndexListExpr:
		return true
	case *ast.SelectorExpr:
		_, isQualified := index.X.(*ast.Ident)
		return isQualified
	case *ast.StarExpr:
		return mayBeType(index.X)
	case *ast.IndexExpr:
		return mayBeType(index.X) && mayBeType(index.Index)
	}
	return false
}

// members gives the named fields of a struct, or the methods of an interface.
func members(definition ast.Expr) []*ast.Ident {
	var fields []*ast.Field
	switch definition := definition.(type) {
	case *ast.StructType:
		fields = definition.Fields.List
	case *ast.InterfaceType:
		fields = definition.Methods.List
	}
	var names []*ast.Ident
	for _, field := range fields {
		names = append(names, field.Names...)
	}
	return names
}

// packageValues gives the variables and constants at the top of a file.
func packageValues(file *ast.File) []*ast.Ident {
	var names []*ast.Ident
	for _, declaration := range file.Decls {
		if group, ok := declaration.(*ast.GenDecl); ok {
			for _, spec := range group.Specs {
				if values, ok := spec.(*ast.ValueSpec); ok {
					names = append(names, values.Names...)
				}
			}
		}
	}
	return names
}

func printRows(out *bufio.Writer, root, path string) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, filepath.Join(root, path), nil, parser.SkipObjectResolution)
	if err != nil {
		fmt.Fprintf(out, "%s\t0\terror\t%q\n", path, err)
		return
	}
	add := func(kind string, names ...*ast.Ident) {
		for _, name := range names {
			if name != nil && name.Name != "_" {
				// The real line, whatever a `//line` comment says.
				line := positions.PositionFor(name.Pos(), false).Line
				fmt.Fprintf(out, "%s\t%d\t%s\t%s\n", path, line, kind, name.Name)
			}
		}
	}
	add("def", packageValues(file)...)
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			add("call", nameCalled(node.Fun))
		case *ast.FuncDecl:
			add("def", node.Name)
		case *ast.TypeSpec:
			add("def", node.Name)
			add("def", members(node.Type)...)
		}
		return true
	})
}

func main() {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		printRows(out, os.Args[1], paths.Text())
	}
}
