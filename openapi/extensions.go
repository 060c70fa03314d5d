package openapi

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// This file finds the operations that a description keeps in extensions, so that none is lost without a word.

func isExtension(key string) bool { return len(key) > 2 && strings.EqualFold(key[:2], "x-") }

func isOperation(n document.Node) bool {
	return n.Get("responses").Given() || n.Get("operationId").Given() || n.Get("x-amazon-apigateway-integration").Given()
}

// countMethods counts the operations of what may be a path item.
func countMethods(item document.Node) int {
	count := 0
	for key, n := range item.Members() {
		if fixedMethod(key) != "" && n.Kind() == document.Object {
			count++
		}
	}
	return count
}

// countPaths counts the operations of what may be a map of paths.
func countPaths(paths document.Node) int {
	count := 0
	for key, item := range paths.Members() {
		if strings.HasPrefix(key, "/") {
			count += countMethods(item)
		}
	}
	return count
}

// countListed counts the operations of an extension that stands among the paths.
func countListed(n document.Node) int { return countMethods(n) + countPaths(n) }

// unreadSections warns of the extensions at the description's top that hold paths.
// Webhooks are calls that the API makes, so they are no loss.
func (d *description) unreadSections() []toolspec.Warning {
	var warnings []toolspec.Warning
	for key, n := range d.root.Members() {
		if isExtension(key) && key != azurePaths && key != "x-webhooks" {
			at := "#" + string(jsontext.Pointer("").AppendToken(key))
			warnings = append(warnings, d.unread(key, at, n, countPaths(n)+countPaths(n.Get("paths")))...)
		}
	}
	return warnings
}

// unread warns of an extension's operations, if it has any.
func (d *description) unread(extension, at string, n document.Node, operations int) []toolspec.Warning {
	if operations == 0 {
		return nil
	}
	held := fmt.Sprintf("%d operations, which have no tools", operations)
	if operations == 1 {
		held = "an operation, which has no tool"
	}
	warning := toolspec.Warning{
		Code:    toolspec.UnreadOperations,
		Message: fmt.Sprintf("the extension %q is not read, and holds %s", extension, held),
	}
	return []toolspec.Warning{d.locate(at, n).Mark(warning)}
}
