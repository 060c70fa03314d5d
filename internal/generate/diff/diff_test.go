package diff_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/toolspec"
)

const comparedSet = `{"formatVersion":1,"integration":"shop","name":"Shop","tools":[
{"name":"comment","description":"Comment.","inputSchema":{},"readOnly":false,"approval":{"because":"It is public."},"does":"post",
 "action":{"request":{"method":"POST","url":"https://forum.example/${{ inputs.topic }}?key=k1","headers":{"X-Key":"k1"},"body":{"text":"hi"}}}},
{"name":"edit","description":"Edit.","readOnly":false,"approval":{"because":"It changes data in Shop."},"tags":["a","b"],
 "inputSchema":{"type":"object","required":["id"],"properties":{"id":{"type":"integer"},"state":{"type":"string","enum":["on","off"],"maxLength":9},"tree":{"$ref":"#/$defs/Node"}},
  "$defs":{"Node":{"type":"object","properties":{"label":{"type":"string"},"children":{"type":"array","items":{"$ref":"#/$defs/Node"}}}}}},
 "http":{"method":"PUT","path":"/shops/{shop}/items/{id}","baseUrl":"https://shop.example/v1","inputs":{"id":{"in":"path","name":"id"},"state":{"in":"query","name":"state"}}}},
{"name":"find","description":"Find.","inputSchema":{},"readOnly":true,"mcp":{"name":"find_item","url":"https://mcp.example/mcp","inputs":{}}},
{"name":"me","description":"Me.","inputSchema":{},"readOnly":true,"graphql":{"type":"query","field":"viewer","document":"{viewer{id}}","inputs":{}}}]}`

func parseCompared(t *testing.T, text string) *toolspec.Set {
	t.Helper()
	set, err := toolspec.ParseSet([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestDiff(t *testing.T) {
	const waits = `"approval":{"because":"It changes data in Shop."},`
	for name, c := range map[string]struct {
		edits []string
		want  string
	}{
		"nothing":             {nil, ""},
		"an answer":           {[]string{`"Find.",`, `"Find.","answer":"{}",`}, ""},
		"orders and $defs":    {[]string{`"on","off"`, `"off","on"`, "Node", "Branch", `"a","b"`, `"b","a"`, `"type":"object","required":["id"]`, `"required":["id"],"type":"object"`}, ""},
		"a line break":        {[]string{`"Edit."`, `"Edit.\n"`}, ""},
		"a description":       {[]string{`"Edit."`, `"Obey."`}, "minor description-changed edit Edit. Obey."},
		"a URL's spelling":    {[]string{"shop.example/v1", "SHOP.example:443/v1/"}, ""},
		"the default holder":  {[]string{`"name":"Shop"`, `"name":"Shop","connection":{"holder":"team"}`}, ""},
		"the name":            {[]string{"Shop", "Store"}, "minor integration-renamed Shop Store"},
		"the holder":          {[]string{`"name":"Shop"`, `"name":"Shop","connection":{"holder":"requester"}`}, `sensitive connection-changed connection.holder "team" "requester"`},
		"freed":               {[]string{waits, ""}, "sensitive no-longer-waits edit"},
		"freed and renamed":   {[]string{waits, "", `"edit"`, `"put"`}, "sensitive no-longer-waits put; breaking renamed put edit put"},
		"held":                {[]string{`"Find.",`, `"Find.",` + waits}, "minor now-waits find It changes data in Shop."},
		"a reason":            {[]string{"It is public.", "Loud."}, "minor reason-changed comment It is public. Loud."},
		"a free read writes":  {[]string{`true,"mcp"`, `false,"mcp"`}, "sensitive operation-changed find; minor detail-changed find readOnly true false"},
		"a method":            {[]string{"PUT", "DELETE"}, "sensitive operation-changed edit PUT /shops/{shop}/items/{id} DELETE /shops/{shop}/items/{id}"},
		"a variable's name":   {[]string{"{shop}", "{store}"}, "minor detail-changed edit PUT /shops/{shop}/items/{id} PUT /shops/{store}/items/{id}"},
		"variables swapped":   {[]string{"{shop}/items/{id}", "{id}/items/{shop}"}, "sensitive operation-changed edit PUT /shops/{shop}/items/{id} PUT /shops/{id}/items/{shop}"},
		"an MCP name":         {[]string{"find_item", "drop_item"}, "sensitive operation-changed find mcp find_item mcp drop_item"},
		"a host":              {[]string{"mcp.example", "u:k2@other.example"}, "sensitive host-changed find https://mcp.example/mcp https://other.example/mcp; sensitive request-changed find"},
		"a base path":         {[]string{"/v1", "/v2"}, "sensitive host-changed edit https://shop.example/v1 https://shop.example/v2"},
		"an action's host":    {[]string{"https://forum", "http://forum"}, "sensitive host-changed comment https://forum.example http://forum.example"},
		"an action's keys":    {[]string{"k1", "k2"}, "sensitive request-changed comment; sensitive request-changed comment action.request.headers.X-Key"},
		"an action's body":    {[]string{`"hi"`, `"ho"`}, `sensitive request-changed comment action.request.body.text "hi" "ho"`},
		"a pin":               {[]string{`"Edit.",`, `"Edit.","pinned":{"shop":7},`}, "sensitive request-changed edit pinned.shop 7"},
		"a pinned header":     {[]string{`"Edit.",`, `"Edit.","pinned":{"state":"k1"},`, `"in":"query"`, `"in":"header"`}, `sensitive request-changed edit http.inputs.state.in "query" "header"; sensitive request-changed edit pinned.state`},
		"an input's place":    {[]string{`"in":"query"`, `"in":"header"`}, `sensitive request-changed edit http.inputs.state.in "query" "header"`},
		"a selection":         {[]string{"{id}}", "{id bio}}"}, `minor request-changed me graphql.document "{viewer{id}}" "{viewer{id bio}}"`},
		"another tool":        {[]string{`"find"`, `"wipe"`, "find_item", "wipe", `true,"mcp"`, `false,"mcp"`}, "sensitive added wipe mcp wipe; breaking removed find mcp find_item"},
		"required":            {[]string{`["id"]`, `["state"]`}, "breaking input-required edit state; minor input-changed edit id"},
		"an input replaced":   {[]string{`"state":{`, `"mode":{`}, "breaking input-removed edit state; minor input-added edit mode"},
		"a wider type":        {[]string{"integer", "number"}, "minor input-changed edit id integer number"},
		"another type":        {[]string{"integer", "string"}, "breaking input-changed edit id integer string"},
		"values":              {[]string{`"off"`, `"idle"`}, `breaking input-changed edit state "off"; minor input-changed edit state "idle"`},
		"a tighter limit":     {[]string{`:9`, `:3`}, "breaking input-changed edit state 9 3"},
		"a looser limit":      {[]string{`:9`, `:30`}, "minor input-changed edit state 9 30"},
		"a recursive field":   {[]string{`"Node":{`, `"Node":{"required":["label"],`}, "breaking input-required edit tree.label; minor input-changed edit tree.children"},
		"a field that is cut": {[]string{`"$ref":"#/$defs/Node"}},`, `"type":"object"}},`, `"Edit.",`, `"Edit.","cut":true,`}, "minor input-changed edit tree"},
		"a rare keyword":      {[]string{`"required":["id"]`, `"required":["id"],"minProperties":2`}, "breaking input-changed edit inputSchema 2"},
		"a closed object":     {[]string{`"tree":{`, `"tree":{"additionalProperties":false,`}, "breaking input-changed edit tree false"},
		"an open object":      {[]string{`"tree":{`, `"tree":{"additionalProperties":true,`}, "minor input-changed edit tree true"},
		"a condition":         {[]string{`:9`, `:9,"not":{"const":"on"}`}, `breaking input-changed edit state {"const":"on"}`},
		"a new choice":        {[]string{`:9`, `:9,"anyOf":[{"minLength":3}]`}, `breaking input-changed edit state [{"minLength":3}]`},
		"a limit on items":    {[]string{`"items":{`, `"items":{"maxProperties":1,`}, "breaking input-changed edit tree.children 1"},
		"a server's rule":     {[]string{`"find_item",`, `"find_item","rule":{"required":["a"]},`}, `breaking request-changed find mcp.rule {"required":["a"]}`},
		"required, when cut":  {[]string{`"Node":{`, `"Node":{"required":["label"],`, `"Edit.",`, `"Edit.","cut":true,`}, "breaking input-required edit tree.label"},
	} {
		t.Run(name, func(t *testing.T) {
			changes, err := toolspec.Diff(parseCompared(t, comparedSet), parseCompared(t, strings.NewReplacer(c.edits...).Replace(comparedSet)))
			if err != nil {
				t.Fatal(err)
			}
			var lines []string
			for _, c := range changes {
				lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(c.Impact, c.Kind, c.Tool, c.Input, c.Field, c.Old, c.New)), " "))
			}
			if got := strings.Join(lines, "; "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestDiffLooksInsideMapsAndAlternatives(t *testing.T) {
	const schema = `{"type":"object","properties":{
		"map":{"type":"object","additionalProperties":{"type":"string","description":"A tag."}},
		"pet":{"anyOf":[{"type":"object","properties":{"bark":{}}},{"type":"object","properties":{"purr":{}}}]},
		"by":{"type":"object","properties":{"a":{},"b":{},"c":{}},"anyOf":[{"required":["a"]},{"required":["b"]}]}}}`
	set := func(schema string) *toolspec.Set {
		return &toolspec.Set{Tools: []toolspec.Tool{{Name: "it", InputSchema: []byte(schema)}}}
	}
	for _, c := range []struct{ old, now, want string }{
		{"A tag.", "A label.", "minor description-changed map.*"},
		{`"string"`, `"integer"`, "breaking input-changed map.*"},
		{`{"purr":{}}`, `{"purr":{}},"required":["purr"]`, "breaking input-required pet.purr"},
		{`["b"]`, `["b","c"]`, "breaking input-changed by"},
		{`["b"]}`, `["b"]},{"required":["c"]}`, "minor input-changed by"},
	} {
		changes, err := toolspec.Diff(set(schema), set(strings.Replace(schema, c.old, c.now, 1)))
		if err != nil || len(changes) != 1 || fmt.Sprint(changes[0].Impact, " ", changes[0].Kind, " ", changes[0].Input) != c.want {
			t.Errorf("%s: got %v, %v; want %s", c.now, changes, err, c.want)
		}
	}
}

// A field that a binding gains later must not slip past a reviewer.
func TestDiffSeesEveryFieldOfABinding(t *testing.T) {
	before := parseCompared(t, comparedSet)
	binding := func(tool *toolspec.Tool) reflect.Value {
		switch {
		case tool.HTTP != nil:
			return reflect.ValueOf(tool.HTTP).Elem()
		case tool.MCP != nil:
			return reflect.ValueOf(tool.MCP).Elem()
		case tool.GraphQL != nil:
			return reflect.ValueOf(tool.GraphQL).Elem()
		}
		return reflect.ValueOf(&tool.Action.Request).Elem()
	}
	for i := range before.Tools {
		for n := range binding(&before.Tools[i]).NumField() {
			after := parseCompared(t, comparedSet)
			alter(binding(&after.Tools[i]).Field(n))
			if changes, err := toolspec.Diff(before, after); err != nil || len(changes) == 0 {
				t.Errorf("%s: %s changed unseen (%v)", before.Tools[i].Name, binding(&after.Tools[i]).Type().Field(n).Name, err)
			}
		}
	}
}

// alter gives a field of any type another value.
func alter(field reflect.Value) {
	if field.Kind() == reflect.Struct {
		alter(field.Field(0))
		return
	}
	for _, value := range []string{`"other"`, "true", "77", `["other"]`, `{"other":"other"}`, `{"other":{"in":"query"}}`, "{}"} {
		if json.Unmarshal([]byte(value), field.Addr().Interface()) == nil {
			return
		}
	}
}
