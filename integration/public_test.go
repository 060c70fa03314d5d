package integration_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

// A program outside the module cannot name an internal type, so it could not call a function that takes one.
func TestNoPublicSignatureNamesAnInternalType(t *testing.T) {
	t.Parallel()
	hidden := []string{"internal", "testdata", "cmd", "interop", "bin", "docs"}
	var checked []string
	err := filepath.WalkDir("..", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != ".." && (slices.Contains(hidden, entry.Name()) || entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		checked = append(checked, file.Name.Name)
		for _, leak := range internalTypesShown(file) {
			t.Errorf("%s: %s", name, leak)
		}
		return nil
	})
	Must(t, err)
	Holds(t, strings.Join(checked, " "), "integration", "openapi", "graphql", "mcp", "toolspec", "dialect", "harness")
}

func TestAnInternalTypeInASignatureIsFound(t *testing.T) {
	t.Parallel()
	const text = `package p
		import "m/internal/source"
		func Load(r *source.Reader) {}
		func load(r *source.Reader) {}
		type Options struct { Limits source.Limits; reader source.Reader }
		func (Options) Open() source.File`
	file, err := parser.ParseFile(token.NewFileSet(), "p.go", text, 0)
	Must(t, err)
	Equal(t, strings.Join(internalTypesShown(file), "; "),
		"Load shows source.Reader; Options shows source.Limits; Open shows source.File")
}

// internalTypesShown lists the internal types in a file's exported functions, methods and types.
func internalTypesShown(file *ast.File) []string {
	internal := internalImports(file)
	var shown []string
	find := func(owner string, node ast.Node) {
		ast.Inspect(node, func(n ast.Node) bool {
			selector, isSelector := n.(*ast.SelectorExpr)
			if !isSelector {
				return !isUnexportedField(n)
			}
			if from, isName := selector.X.(*ast.Ident); isName && internal[from.Name] {
				shown = append(shown, owner+" shows "+from.Name+"."+selector.Sel.Name)
			}
			return false
		})
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			for _, shownType := range signatureTypes(n) {
				find(n.Name.Name, shownType)
			}
			return false
		case *ast.TypeSpec:
			if n.Name.IsExported() {
				find(n.Name.Name, n.Type)
			}
			return false
		}
		return true
	})
	return shown
}

func internalImports(file *ast.File) map[string]bool {
	names := map[string]bool{}
	for _, imported := range file.Imports {
		importPath := strings.Trim(imported.Path.Value, `"`)
		name := path.Base(importPath)
		if imported.Name != nil {
			name = imported.Name.Name
		}
		names[name] = strings.Contains(importPath, "/internal/")
	}
	return names
}

func isUnexportedField(n ast.Node) bool {
	field, isField := n.(*ast.Field)
	return isField && len(field.Names) > 0 && !slices.ContainsFunc(field.Names, (*ast.Ident).IsExported)
}

// signatureTypes returns the types that a caller of an exported function meets.
func signatureTypes(f *ast.FuncDecl) []ast.Expr {
	if !f.Name.IsExported() || f.Recv != nil && !isExportedType(f.Recv.List[0].Type) {
		return nil
	}
	fields := f.Type.Params.List
	// A loader's Kind returns a value that only package integration uses. It takes nothing, so anyone can call it.
	isKind := f.Recv == nil && f.Name.Name == "Kind"
	if f.Type.Results != nil && !isKind {
		fields = slices.Concat(fields, f.Type.Results.List)
	}
	var types []ast.Expr
	for _, field := range fields {
		types = append(types, field.Type)
	}
	return types
}

func isExportedType(receiver ast.Expr) bool {
	switch receiver := receiver.(type) {
	case *ast.StarExpr:
		return isExportedType(receiver.X)
	case *ast.IndexExpr:
		return isExportedType(receiver.X)
	case *ast.Ident:
		return receiver.IsExported()
	}
	return true
}
