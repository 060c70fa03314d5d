package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/cli"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolbox"
)

const staffDefinition = `integration: staff
name: Staff
openapi:
  baseUrl: %s
  tools:
    adjust: {list-people: {hide: [salary]}}
    approval: {raise-pay: {because: It costs money., unless: {amount: {maximum: 5}}}}
  document:
    openapi: 3.1.0
    paths:
      /people:
        get:
          operationId: listPeople
          summary: Lists the people.
          parameters: [{name: page, in: query, schema: {type: integer}}, {name: team, in: query, schema: {type: string}}]
          responses:
            "200": {content: {application/json: {schema: {type: array, items: {properties: {id: {type: integer}}}}}}}
      /people/{person_id}:
        get:
          operationId: getPerson
          summary: Reads <b>one</b> person.
          parameters: [{name: person_id, in: path, required: true, schema: {type: integer}}]
      /mail:
        post:
          operationId: raisePay
          summary: Raises the pay.
          requestBody:
            content:
              application/json:
                schema: {properties: {amount: {type: integer}, note: {properties: {text: {type: string}}}}}
`

// An agentsWays is one integration, as an agent reaches it through the library, MCP and the command.
type agentsWays struct {
	t       *testing.T
	options integration.Options
	box     *toolbox.Box
	session *mcp.ClientSession
}

func newAgentsWays(t *testing.T) *agentsWays {
	api := httptest.NewServer(answersAPI())
	t.Cleanup(api.Close)
	t.Setenv("SPOTLIGHT_HOME", t.TempDir())
	w := &agentsWays{t: t, options: integration.Options{AllowHosts: []string{"127.0.0.1"}, Answers: true}}

	text := fmt.Appendf(nil, staffDefinition, api.URL)
	definition, err := integration.Parse(text)
	testkit.Must(t, err)
	set, err := integration.Generate(t.Context(), definition, w.options)
	testkit.Must(t, err)
	w.box, err = toolbox.New(toolbox.Sets(set), toolbox.Options{Wait: true})
	testkit.Must(t, err)

	file := filepath.Join(t.TempDir(), "staff.spotlight.yaml")
	testkit.Must(t, os.WriteFile(file, text, 0o600))
	w.command("apply " + file)
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		cli.Run(t.Context(), "", []string{"mcp", "--tool", "staff"}, cli.Env{In: in, Out: out, Err: io.Discard})
		_ = out.Close()
	}()
	t.Cleanup(func() {
		_ = toServer.Close()
		<-ended
	})
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	w.session, err = client.Connect(t.Context(), &mcp.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	testkit.Must(t, err)
	return w
}

func (w *agentsWays) command(line string) string {
	var out, errs bytes.Buffer
	if cli.Run(w.t.Context(), "", strings.Fields(line), cli.Env{In: strings.NewReader(""), Out: &out, Err: &errs}) != 0 {
		w.t.Fatalf("%s: %s", line, &errs)
	}
	return strings.TrimSpace(out.String())
}

// use returns what a model reads of its call, which must be the same through the library and over MCP.
func (w *agentsWays) use(name, arguments string) string {
	w.t.Helper()
	ctx := w.t.Context()
	call, result := w.box.Prepare(ctx, name, []byte(arguments))
	if call != nil {
		result = call.Result(integration.Send(ctx, call.Set, call.Call, w.options))
	}
	overMCP, err := w.session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	testkit.Must(w.t, err)
	var texts []string
	for _, content := range overMCP.Content {
		texts = append(texts, content.(*mcp.TextContent).Text)
	}
	testkit.Equal(w.t, strings.Join(texts, "\n"), result.Text())
	testkit.Equal(w.t, overMCP.IsError, result.Err != nil)
	return result.Text()
}

func TestAnAgentGetsTheSameEveryWay(t *testing.T) {
	w := newAgentsWays(t)

	list, err := w.box.List(t.Context())
	testkit.Must(t, err)
	overMCP, err := w.session.ListTools(t.Context(), nil)
	testkit.Must(t, err)
	testkit.Equal(t, len(overMCP.Tools), len(list.Tools))
	for i, tool := range list.Tools {
		testkit.Equal(t, overMCP.Tools[i].Name+overMCP.Tools[i].Description, tool.Name+tool.Description)
	}

	names := func(text string) string {
		return fmt.Sprint(regexp.MustCompile(`staff.[a-z-]+`).FindAllString(strings.ReplaceAll(text, "_", "."), -1))
	}
	found := names(w.use("search", `{"query":"read one person"}`))
	testkit.Holds(t, found, "[staff.get-person staff.list-people")
	testkit.Equal(t, names(w.command("tools search read one person")), found)

	described := w.use("describe", `{"tool":"staff_get-person"}`)
	testkit.Holds(t, described, "Reads one person.", "list-people")
	testkit.Equal(t, w.command("tools describe get-person --format signature"), strings.TrimSpace(described))
	testkit.Holds(t, w.use("describe", `{"tool":"staff_raise-pay"}`), "unless amount is at most 5")
	opened := w.use("describe", `{"tool":"staff_raise-pay","path":"note"}`)
	testkit.Equal(t, w.command("tools describe raise-pay --path note"), strings.TrimSpace(opened))

	page := w.use("staff_list-people", `{"fields":["-bio"]}`)
	testkit.Holds(t, page, w.command("staff list-people --fields -bio"), `[{"id":1,"name":"N1"}]`, `{"page":2}`)
	pages := w.use("call", `{"tool":"staff_list-people","fields":["id"],"pages":3}`)
	testkit.Holds(t, pages, w.command("staff list-people --fields id --pages 3"), `[{"id":1},{"id":2},{"id":3}]`)

	testkit.Holds(t, w.use("staff_raise-pay", `{"amount":5,"intent":"A small raise."}`), "202", "Warning: 299")
	testkit.Holds(t, w.use("staff_raise-pay", `{"amount":"much"}`), "nothing was sent", "amount", "intent")
	testkit.Holds(t, w.use("call", `{"tool":"staff_people-list"}`), "did you mean staff_list-people")
}
