package graphql

import (
	"slices"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// A grouper judges which types only group further mutations.
type grouper struct {
	*model
	// queried and answered mark what queries lead to, and what mutations with arguments return.
	queried  func() map[*ast.Definition]bool
	answered map[*ast.Definition]bool
}

// findGroups finds the groups. A default selection on one would run all its mutations.
func (m *model) findGroups() {
	m.groups = map[*ast.Definition]bool{}
	if m.Mutation == nil {
		return
	}
	g := grouper{model: m, answered: map[*ast.Definition]bool{}}
	g.queried = sync.OnceValue(func() map[*ast.Definition]bool {
		return m.reach(func(def *ast.Definition) bool { return def != m.Mutation }, m.Query)
	})
	type use struct {
		def       *ast.Definition
		arguments bool
	}
	judged := map[use]bool{}
	for queue := []*ast.Definition{m.Mutation}; len(queue) > 0; queue = queue[1:] {
		for _, f := range queue[0].Fields {
			g.answered[m.of(f.Type)] = g.answered[m.of(f.Type)] || hasArguments(f)
		}
		for _, f := range queue[0].Fields {
			u := use{def: m.of(f.Type), arguments: hasArguments(f)}
			if !judged[u] && !m.barred(u.def) && g.isGroup(u.def, u.arguments) {
				m.groups[u.def] = true
				queue = append(queue, u.def)
			}
			judged[u] = true
		}
	}
}

// isGroup judges the type of a mutation field, which takes arguments or does not.
// A group has its arguments on the fields inside it, where a payload has them outside.
func (g grouper) isGroup(def *ast.Definition, arguments bool) bool {
	commands := slices.DeleteFunc(slices.Clone(def.Fields), func(f *ast.FieldDefinition) bool { return !g.isCommand(f) })
	switch {
	case len(def.Fields) == 0:
		return false
	case hasAnySuffix(def.Name, "Mutations", "_mutations", "Ops", "_ops"):
		return true
	case !slices.ContainsFunc(def.Fields, hasArguments): // cache { purge reset }
		return len(commands) > 1 && len(commands) == len(def.Fields) && !g.isResult(def)
	case arguments && !hasAnySuffix(def.Name, "Actions", "Commands", "Operations"): // user(id) { rename(name) }
		return slices.ContainsFunc(commands, hasArguments) && !g.isResult(def)
	}
	if slices.ContainsFunc(commands, hasArguments) {
		return true
	}
	return !g.isResult(def) && (arguments || !g.answered[def] || len(commands) > 0)
}

// isResult reports whether a type is a payload by its name, or a record that
// queries return too: the User of "logout: User".
func (g grouper) isResult(def *ast.Definition) bool {
	identifies := func(f *ast.FieldDefinition) bool { return !hasArguments(f) && (f.Name == "id" || isLabel(f)) }
	return strings.HasSuffix(def.Name, "Payload") || slices.ContainsFunc(def.Fields, identifies) && g.queried()[def]
}

// isCommand reports whether a field is named as a mutation is. One that only
// tells of a change, as resetAt and deleteCount do, takes nothing and gives a value.
func (g grouper) isCommand(f *ast.FieldDefinition) bool {
	result := g.of(f.Type)
	reportsSuccess := result.Name == "Boolean" && !hasAnySuffix(f.Name, "ed", "able")
	if !hasArguments(f) && !strings.HasSuffix(result.Name, "Payload") && !reportsSuccess {
		return false
	}
	verb, _, _ := strings.Cut(naming.Kebab(f.Name), "-")
	return isVerbOfChange(verb) && !hasAnySuffix(result.Name, "Edge", "Connection")
}

// isVerbOfChange knows fewer verbs than the approval rules do. A wrong guess there makes a
// call wait, and one here turns a result's fields into tools.
func isVerbOfChange(word string) bool {
	switch word {
	case "create", "delete", "remove", "destroy", "revoke", "purge", "unsubscribe", "deactivate", "add", "update",
		"set", "send", "cancel", "reset", "enable", "disable", "activate", "approve", "reject", "insert", "modify",
		"rename", "restart", "reboot", "submit", "terminate", "erase", "wipe":
		return true
	}
	return false
}

func hasArguments(f *ast.FieldDefinition) bool { return len(f.Arguments) > 0 }
