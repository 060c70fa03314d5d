package integration_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const cacheAPI = `
servers: [{url: "https://acme.example/v2"}]
paths:
  /cache/{key}:
    get: {operationId: entry}
    head: {operationId: probe}
  /cache/flush: {get: {operationId: flush}}
  /cache/$reset/: {get: {operationId: reset}}
  /cache/keys: {get: {operationId: keys}}
  /cache/size: {get: {operationId: size}}
  /cache/broken: {get: {operationId: broken, parameters: [{$ref: "#/nowhere"}]}}
  /cache/posted: {post: {operationId: posted}}
  /cache/{key}:evict: {get: {operationId: evict}}
  /cache/{key}/purge: {get: {operationId: purge}}
  /cache/elsewhere: {get: {operationId: deleteElsewhere, servers: [{url: "https://other.example/v2"}]}}
  /v2/cache/rebuild: {get: {operationId: rebuild, servers: [{url: "https://acme.example"}]}}
  /files/{key}.json: {get: {operationId: file}}
  /files/wipe.json: {get: {operationId: wipe}}
  /tree/{key}: {get: {operationId: tree, parameters: [{name: key, in: path, allowReserved: true}]}}
  /tree/{id}/leaves/{leaf}:erase: {get: {operationId: erase}}
  /items: {get: {operationId: items, parameters: [{name: key, in: query}]}}
  /items?key=all: {get: {operationId: destroy}}
  /users/me: {get: {operationId: me}}
  /users/{key}: {get: {operationId: deleteUser}}`

// spells returns the IDs that a call overlaps, or the text of its refusal.
func spells(t *testing.T, set *toolspec.Set, tool, key string) string {
	t.Helper()
	call, err := integration.Prepare(set, tool, fmt.Appendf(nil, `{"key":%q}`, key))
	if errors.As(err, new(*toolspec.InputError)) {
		return err.Error()
	}
	Must(t, err)
	return strings.Join(call.Overlaps, " ")
}

func savedAndRead(t *testing.T, set *toolspec.Set) *toolspec.Set {
	t.Helper()
	var text bytes.Buffer
	Must(t, set.WriteJSON(&text))
	read, err := toolspec.ParseSet(text.Bytes())
	Must(t, err)
	return read
}

func TestAFreeToolCannotSpellAGuardedRequest(t *testing.T) {
	whole := Generate(t, cacheAPI, "tools: {exclude: [keys]}")
	for _, c := range [][3]string{
		{"entry", "home", ""},
		{"entry", "flushed", ""},
		{"entry", "a/b", ""},
		{"entry", "posted", ""},
		{"entry", "elsewhere", ""},
		{"entry", "size", "acme.size"},
		{"entry", "flush", "flush (GET /cache/flush), which waits"},
		{"entry", "keys", "keys (GET /cache/keys), which is not offered"},
		{"entry", "broken", "broken (GET /cache/broken), which is not offered"},
		{"entry", "FLUSH", "of flush "},
		{"entry", "%66lush", "of flush "},
		{"entry", "flush/", "of flush "},
		{"entry", "flush;v=1", "of flush "},
		{"entry", "flush.json", "of flush "},
		{"entry", "a/../flush", "of flush "},
		{"entry", "$reset", "of reset "},
		{"entry", "a:evict", "of evict "},
		{"entry", "a/purge", "of purge "},
		{"entry", `a\purge`, "of purge "},
		{"entry", "rebuild", "of rebuild "},
		{"probe", "flush", "flush (GET /cache/flush)"},
		{"probe", "home", ""},
		{"file", "wipe", "of wipe "},
		{"file", "notes", ""},
		{"tree", "a/b/leaves/c:erase", "of erase "},
		{"tree", "a/leaves/c", ""},
		{"items", "all", "of destroy "},
		{"items", "some", ""},
	} {
		alone := toolspec.NewSet("acme", "Acme")
		alone.Tools = append(alone.Tools, *Tool(t, whole, c[0]))
		for _, set := range []*toolspec.Set{whole, savedAndRead(t, whole), savedAndRead(t, alone)} {
			if got := spells(t, set, c[0], c[1]); !strings.Contains(got, c[2]) || c[2] == "" && got != "" {
				t.Errorf("%s with %q: got %q, want %q", c[0], c[1], got, c[2])
			}
		}
	}
	_, err := integration.Prepare(whole, "me", nil)
	Must(t, err) // the route that waits is the less specific
}

func TestSelectGuardsTheToolsThatItDrops(t *testing.T) {
	whole := Generate(t, cacheAPI)
	chosen := whole.Select([]string{"entry"}, nil)
	Holds(t, spells(t, chosen, "entry", "size"), "is not offered")
	Holds(t, spells(t, chosen, "entry", "broken"), "is not offered")
	Equal(t, spells(t, whole, "entry", "size"), "acme.size")
}

func TestASetFromBeforeOverlapsIsGuardedAndKeepsItsDigests(t *testing.T) {
	old := Generate(t, cacheAPI)
	digest := Tool(t, old, "entry").Digest()
	for i := range old.Tools {
		old.Tools[i].Overlaps = nil
	}
	Equal(t, Tool(t, old, "entry").Digest(), digest)
	Holds(t, spells(t, savedAndRead(t, old), "entry", "flush"), "which waits")
}

func TestHandWrittenToolsOverlapToo(t *testing.T) {
	set := fromDefinition(t, `
openapi:
  baseUrl: https://acme.example/v2
  document: {openapi: 3.0.3, paths: {/cache/flush: {get: {operationId: flush}}, "/jobs/{key}": {get: {operationId: job}}}}
actions:
  entry: {request: {method: GET, url: "https://acme.example/v2/cache/${{ inputs.key }}"}}
  halt: {request: {method: GET, url: "https://acme.example/v2/jobs/halt"}}
tools:
  entry: {does: entry, description: An entry., inputs: {key: {type: string}}}
  halt: {does: halt, description: Halts., approval: true}`)
	Holds(t, spells(t, set, "entry", "flush"), "of flush ")
	Holds(t, spells(t, set, "job", "halt"), "of halt ")
	Equal(t, spells(t, set, "entry", "home"), "")
}

func TestManyRoutesBelowAVariableAreGuardedByTheirStart(t *testing.T) {
	description := "servers: [{url: 'https://acme.example'}]\npaths:\n  /projects/{key}: {get: {operationId: project}}\n"
	for i := range 50 {
		description += fmt.Sprintf("  /projects/{key}/admin/n%d/wipe: {get: {}}\n", i)
		description += fmt.Sprintf("  /projects/{key}/issues/n%d: {get: {}}\n", i)
	}
	set := Generate(t, description)
	Equal(t, len(Tool(t, set, "project").Overlaps), 1)
	Holds(t, spells(t, set, "project", "a/admin/n7/wipe"), "under GET /projects/{key}/admin")
	Equal(t, spells(t, set, "project", "group/issues"), "")
	Equal(t, spells(t, set, "project", "group/issues/n7"), set.Integration+".get-projects-by-key-issues-n7")
	Equal(t, spells(t, set, "project", "group%2Fissues\\N7"), set.Integration+".get-projects-by-key-issues-n7")
	Equal(t, spells(t, set, "project", "admin"), "")
}

func TestToolsWithTooManyOverlapsWait(t *testing.T) {
	set := toolspec.NewSet("acme", "Acme")
	add := func(path string) {
		binding := &toolspec.HTTP{Method: "GET", Path: path}
		set.Tools = append(set.Tools, toolspec.Tool{Name: fmt.Sprint("t", len(set.Tools)), HTTP: binding})
	}
	for i := range 500 {
		add(fmt.Sprintf("/x/{a}/b%d", i))
		add(fmt.Sprintf("/x/a%d/{b}", i))
	}
	add("/y/{a}")
	set.FindOverlaps()
	total := 0
	for _, tool := range set.Tools[:1000] {
		total += len(tool.Overlaps)
		Equal(t, len(tool.Overlaps) == 500, tool.Approval == nil)
	}
	Equal(t, total < 250_000, true)
	Equal(t, set.Tools[1000].Approval.Reason(), "")
}

const patternAPI = `
servers: [{url: "https://acme.example"}]
paths:
  /a/{key=**}: {get: {operationId: any}}
  /a/{key=keys/*}: {get: {operationId: deleteKey}}
  /a/{key=notes/*}: {get: {operationId: note}}
  /a/{key=notes/*/drafts/*}: {get: {operationId: deleteDraft}}
  /b/{+key}: {get: {operationId: wide}}
  /b/{name}: {get: {operationId: hidden, parameters: [{name: name, in: path, schema: {pattern: "^keys/[^/]+$"}}]}}
  /b/{id}: {get: {operationId: deleteRing, parameters: [{name: id, in: path, schema: {pattern: 'rings/\d+'}}]}}
  /c/{key=keys/*}: {get: {operationId: narrow}}
  /c/{key=**}: {get: {operationId: deleteAny}}
  /d/{key}: {get: {operationId: bySlug}}
  /d/{id}: {get: {operationId: deleteById, parameters: [{name: id, in: path, schema: {pattern: "^[0-9]+$"}}]}}
  /e/{key}: {get: {operationId: byNumber, parameters: [{name: key, in: path, schema: {pattern: "^[0-9]{1,9}$"}}]}}
  "/e/{slug:[a-z0-9]+}": {get: {operationId: deleteBySlug}}
  /f/{*key}: {get: {operationId: file}}
  /f/{*key}/: {get: {operationId: deleteFolder}}
  /g/{*key}: {get: {operationId: list}}
  /g/trash: {get: {operationId: deleteTrash}}
  /g/bin/{*rest}: {get: {operationId: deleteBin}}
  /h/{*key}/info: {get: {operationId: info}}`

func TestRoutesAreToldApartByPatternsAndAFinalSlash(t *testing.T) {
	whole := Generate(t, patternAPI, "tools: {exclude: [hidden]}")
	for _, c := range [][3]string{
		{"any", "keys/a", "of delete-key "},
		{"any", "KEYS/a/", "of delete-key "},
		{"any", "keys%2Fa", "of delete-key "},
		{"any", "keys/a/b", ""},
		{"any", "notes/a", "acme.note"},
		{"note", "notes/keys", ""},
		{"note", "notes/a%2Fdrafts%2Fb", "of delete-draft "},
		{"wide", "keys/a", "of hidden "},
		{"wide", "rings/12", "of delete-ring "},
		{"wide", "rings/gold", ""},
		{"narrow", "keys/a", ""},
		{"by-slug", "12", "of delete-by-id "},
		{"by-slug", "a12", ""},
		{"by-number", "12", ""},
		{"file", "docs", ""},
		{"file", "docs/", "of delete-folder "},
		{"list", "docs/", ""},
		{"list", "docs//", "cannot be empty"},
		{"list", "/", "cannot be empty"},
		{"list", "trash/", "of delete-trash "},
		{"list", "bin/", "of delete-bin "},
		{"info", "docs/", "cannot be empty"},
	} {
		for _, set := range []*toolspec.Set{whole, savedAndRead(t, whole)} {
			if got := spells(t, set, c[0], c[1]); !strings.Contains(got, c[2]) || c[2] == "" && got != "" {
				t.Errorf("%s with %q: got %q, want %q", c[0], c[1], got, c[2])
			}
		}
	}
	Holds(t, spells(t, whole.Select([]string{"any"}, nil), "any", "notes/a"), "is not offered")
	call, err := integration.Prepare(whole, "list", []byte(`{"key":"docs/"}`))
	Must(t, err)
	Equal(t, call.Request.URL, "https://acme.example/g/docs/")
}
