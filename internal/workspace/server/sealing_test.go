package server_test

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// layOutVersion8 puts in home a database that version 8 wrote with passwords in it. Each private value starts with "private-".
func layOutVersion8(t *testing.T, home string) {
	packed := must(os.ReadFile("testdata/clear/v8.db.gz"))(t)
	data := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed)))(t)))(t)
	testkit.Holds(t, string(data), "private-first", "minted-by-the-api")
	file := filepath.Join(home, "spotlight.db")
	testkit.Must(t, os.WriteFile(file, data, 0o600))
	if url := testkit.Postgres(t, home); url != "" {
		copyToPostgres(t, file, url)
	}
}

func copyToPostgres(t *testing.T, file, url string) {
	ctx := t.Context()
	from := must(sql.Open("sqlite", file))(t)
	to := must(sql.Open("pgx", url))(t)
	must(to.ExecContext(ctx, `CREATE TABLE migrations (version BIGINT PRIMARY KEY)`))(t)
	for version := 1; version <= 8; version++ {
		must(to.ExecContext(ctx, string(must(os.ReadFile(fmt.Sprintf("../store/migrations/%04d.sql", version)))(t))))(t)
	}
	for _, table := range []string{"migrations", "workspace", "integrations", "tools", "secrets", "calls", "call_details"} {
		rows := must(from.QueryContext(ctx, `SELECT * FROM `+table))(t)
		columns := must(rows.ColumnTypes())(t)
		for rows.Next() {
			var values []any
			var places []string
			for i, column := range columns {
				places = append(places, fmt.Sprintf("$%d", i+1))
				values = append(values, map[string]any{
					"TEXT": new(string), "BIGINT": new(int64), "BOOLEAN": new(bool), "BYTEA": new([]byte),
				}[column.DatabaseTypeName()])
			}
			testkit.Must(t, rows.Scan(values...))
			must(to.ExecContext(ctx, `INSERT INTO `+table+` VALUES (`+strings.Join(places, ", ")+`)`, values...))(t)
		}
		testkit.Must(t, rows.Err())
	}
	testkit.Must(t, from.Close())
	testkit.Must(t, to.Close())
}

// stored returns every byte that the workspace in home keeps of its calls and its integrations.
func stored(t *testing.T, home string) string {
	var all strings.Builder
	url := testkit.Postgres(t, home)
	if url == "" {
		for _, file := range must(filepath.Glob(filepath.Join(home, "spotlight.db*")))(t) {
			all.Write(must(os.ReadFile(file))(t))
		}
		return all.String()
	}
	db := must(sql.Open("pgx", url+"&bytea_output=escape"))(t)
	for _, table := range []string{"calls", "call_parts", "unsealed_calls", "unsealed_details", "integrations", "tools", "changes"} {
		var rows sql.NullString
		testkit.Must(t, db.QueryRowContext(t.Context(), `SELECT string_agg(r::text, '') FROM `+table+` r`).Scan(&rows))
		all.WriteString(rows.String)
	}
	testkit.Must(t, db.Close())
	return all.String()
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Errorf("found %q in: %q", part, text[max(0, at-40):min(len(text), at+40)])
		}
	}
}

func asJSON[T any](t *testing.T, value T) string { return string(must(api.Marshal(value))(t)) }

func TestAVersion8JournalOpensWholeWithNothingLeftInTheClear(t *testing.T) {
	t.Parallel()
	ctx, home := t.Context(), t.TempDir()
	layOutVersion8(t, home)
	c := config(t, home)
	var sent string
	c.Reach = func([]string) integration.Options {
		return integration.Options{TrustHosts: []string{"127.0.0.1"}, Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
			if r.URL.Path == "/users" {
				sent = string(must(io.ReadAll(r.Body))(t))
			}
			return &http.Response{StatusCode: http.StatusNoContent, Body: http.NoBody}, nil
		})}
	}

	wrong := c
	wrong.Vault = vault.New("some other key, as long", "")
	testkit.Says(t, server.Unlock(ctx, wrong), "is not the one that this workspace is sealed under", "accept-key")
	testkit.Must(t, server.Unlock(ctx, c))
	testkit.Says(t, server.Unlock(ctx, wrong), "is not the one")
	lacks(t, stored(t, home), "private-", "minted-by-the-api")

	client := apiclient.InProcess(server.New(c))
	calls := must(client.Calls(ctx, api.Filter{}))(t)
	testkit.Equal(t, len(calls), 6)
	titled, waiting, dismissed, failed, edited, read := calls[0], calls[1], calls[2], calls[3], calls[4], calls[5]
	lacks(t, asJSON(t, calls), "private-first", "private-edited", "private-word", "private-weak", "private-waiting", "private-read-key")
	testkit.Equal(t, string(read.Inputs), `{"apiKey":"[secret]"}`)
	testkit.Equal(t, edited.Intent, "Set [secret].")
	testkit.Holds(t, string(edited.Asked), `"login":"ann","password":"[secret]","word":"[secret]"`)
	testkit.Holds(t, failed.Problem, "422", "weak: [secret]")
	testkit.Equal(t, dismissed.Reason, "private-reason")

	whole := must(client.Await(ctx, edited.ID, 0))(t)
	testkit.Holds(t, string(whole.Inputs), "private-edited", strings.Repeat("private-note ", 2000))
	testkit.Holds(t, whole.Request.Body, "private-edited")
	testkit.Equal(t, string(whole.Answer.Body), `{"token":"minted-by-the-api"}`)

	const inputs = `{"login":"eve","password":"private-waiting","note":"stored-secret-value"}`
	owner := client.WithToken("default/owner/")
	testkit.Equal(t, must(owner.Call(ctx, api.NewCall{Tool: "users.add", Inputs: []byte(inputs)}))(t).ID, waiting.ID)
	testkit.Equal(t, must(client.Approve(ctx, waiting.ID, api.Approval{}))(t).State, api.Done)
	testkit.Equal(t, sent, inputs)

	// The call to an MCP tool was tied to its title. It outlives the upgrade, and then a new title.
	retitled := must(client.Apply(ctx, api.Apply{Definition: []byte(`{"integration": "notes", "mcp": {
		"url": "https://notes.example/mcp", "document": {"tools": [
			{"name": "edit", "title": "Amend", "annotations": {"title": "Amend"}, "inputSchema": {"type": "object"}}]}}}`)}))(t)
	testkit.Equal(t, fmt.Sprint(retitled.Changes.Changed, retitled.Changes.Voided), "1 []")
	testkit.Equal(t, must(client.Approve(ctx, titled.ID, api.Approval{}))(t).Decision, api.Approved)
}

func TestCredentialsAmongInputsAreOnlyForWhoeverDecides(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "minted-token, but private-edited is weak", http.StatusUnprocessableEntity)
	}), t.Context()
	must(w.ann.Apply(ctx, applyBank(w.bankURL, `, "tools": {"adjust": {"pay": {"inputs": {"note": {"sensitive": true}}}}}`,
		`"note":`, `"payers": {"type": "array", "items": {"properties": {"word": {"format": "password"}}}}, "note":`)))(t)
	asked := pay(`{"id":"plain-id","note":"private-note","payers":[{"word":"private-word","login":{"api_key":"private-key"}}]}`)
	asked.Intent = "Uses private-word."
	held := must(w.agent.Call(ctx, asked))(t)
	testkit.Holds(t, asJSON(t, w.get(held.ID)), "private-note", "private-word", "private-key")

	_, err := w.ann.Approve(ctx, held.ID, api.Approval{Changes: []byte(`{"note": "new [secret]"}`)})
	testkit.Says(t, err, "would be sent as those eight characters")
	must(w.ann.Approve(ctx, held.ID, api.Approval{Changes: []byte(`{"note": "private-edited"}`)}))(t)
	w.sent(`POST /payments/plain-id {"note":"private-edited","payers":[{"word":"private-word","login":{"api_key":"private-key"}}]}`)
	refused(w.agent.Call(ctx, pay(`{"password": "private-refused"}`)))(t, api.InvalidInput)

	journal := must(w.ann.Calls(ctx, api.Filter{}))(t)
	lacks(t, asJSON(t, journal), "private-")
	testkit.Equal(t, string(journal[1].Inputs), `{"id":"plain-id","note":"[secret]","payers":[{"word":"[secret]","login":{"api_key":"[secret]"}}]}`)
	seenByAgent := must(w.agent.Await(ctx, held.ID, 0))(t)
	testkit.Holds(t, string(seenByAgent.Answer.Body), "minted-token")
	seenByAgent.Answer = nil
	lacks(t, asJSON(t, seenByAgent), "private-")
	lacks(t, stored(t, w.home), "private-", "minted-token", "plain-id")
}

func TestMaskingDoesNotTellARunWhichGuessIsASecret(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) }), t.Context()
	const strong = "kX9-vQ2mLp7RtB4w"
	for name, value := range map[string]string{"PIN": "482913", "KEY": strong} {
		must(w.ann.SetSecret(ctx, name, api.NewSecret{Value: value, Bindings: []integration.Binding{{Host: "other.example"}}}))(t)
	}
	const guesses = "482912-482913-482914-"
	inputs := []byte(`{"id": "` + guesses + strong + `"}`)

	preview := must(w.agent.Preview(ctx, api.NewCall{Tool: "bank.pay", Inputs: inputs}))(t)
	read := must(w.agent.Call(ctx, api.NewCall{Tool: "bank.get-payment", Inputs: inputs}))(t)
	held := must(w.agent.Call(ctx, api.NewCall{Tool: "bank.pay", Inputs: inputs, Intent: guesses + strong}))(t)
	must(w.ann.Approve(ctx, held.ID, api.Approval{}))(t)
	done := must(w.agent.Await(ctx, held.ID, 0))(t)
	_, refusal := w.agent.Call(ctx, pay(`{"id": "1", "`+guesses+strong+`": 1}`))
	seen := []string{preview.Request.URL, string(read.Answer.Body), done.Intent, string(done.Answer.Body), done.Request.URL, refusal.Error()}
	for _, listed := range must(w.agent.Calls(ctx, api.Filter{}))(t) {
		seen = append(seen, string(listed.Inputs))
	}
	for _, text := range seen {
		testkit.Holds(t, text, guesses+"[secret]")
	}
	lacks(t, asJSON(t, must(w.ann.Calls(ctx, api.Filter{}))(t)), "482913", strong)
}

func TestAWriteThatAGatewayGaveUpOnIsUnknownAndKeepsItsAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "ledger is down", http.StatusGatewayTimeout)
	})
	held := w.hold(`{"id": "1"}`)
	must(w.ann.Approve(t.Context(), held.ID, api.Approval{}))(t)
	ended := w.get(held.ID)
	testkit.Equal(t, ended.State, api.Unknown)
	testkit.Equal(t, ended.Status, http.StatusGatewayTimeout)
	testkit.Holds(t, string(ended.Answer.Body), "ledger is down")
	testkit.Equal(t, w.get(w.hold(`{"id": "1"}`).ID).Repeats.State, api.Unknown)
}

func TestAJournalRowIsSmallWhateverItsInputs(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, nil), t.Context()
	var members []string
	for i := range 20_000 {
		members = append(members, fmt.Sprintf(`"k%d":1`, i))
	}
	for value, want := range map[string]string{
		"[" + strings.Repeat(`"ab",`, 200_000) + "1]":         `more)"],"id":"last"}`,
		`{"…":1,` + strings.Join(members, ",") + "}":          `more)"},"id":"last"}`,
		`{"` + strings.Repeat("k", 100_000) + `":1}`:          `{"…":"… (1 more)"},"id":"last"}`,
		strings.Repeat("[", 9000) + strings.Repeat("]", 9000): `["…"]`,
	} {
		inputs := `{"note":` + value + `,"id":"last"}`
		_, err := w.agent.Call(ctx, pay(inputs))
		testkit.Equal(t, err != nil, true)
		row := must(w.ann.Calls(ctx, api.Filter{Limit: 1}))(t)[0]
		testkit.Equal(t, row.Size, len(inputs))
		testkit.Holds(t, string(row.Inputs), want)
		if size := len(asJSON(t, row)); size > 24<<10 {
			t.Errorf("the row takes %d bytes", size)
		}
	}
}

func TestOfTwoIdenticalCallsApprovedAtOnceOnlyOneIsSentUnwarned(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, nil), t.Context()
	ids := []string{w.hold(`{"id": "1"}`).ID, must(w.ann.Call(ctx, pay(`{"id": "1"}`)))(t).ID}
	testkit.Equal(t, atOnce(2, func(i int) error {
		_, err := w.ann.Approve(ctx, ids[i], api.Approval{Repeats: new("")})
		return err
	}), 1)
	w.sent("POST /payments/1")
	left := must(w.ann.Calls(ctx, api.Filter{State: api.Waiting}))(t)[0]
	must(w.ann.Approve(ctx, left.ID, api.Approval{Repeats: &left.Repeats.ID}))(t)
	w.sent("POST /payments/1", "POST /payments/1")
}
