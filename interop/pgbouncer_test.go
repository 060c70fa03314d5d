//go:build interop

package interop_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// pooledSessions is so few that each serves many of the servers' connections.
const pooledSessions = 3

// startPgBouncer puts PgBouncer in transaction mode before a new database, and returns the URL that leads through it.
func startPgBouncer(t *testing.T) string {
	direct, err := url.Parse(postgresURL(t))
	testkit.Must(t, err)
	admin, err := pgx.Connect(t.Context(), direct.String())
	testkit.Must(t, err)
	name := fmt.Sprint("pooled", time.Now().UnixNano())
	_, err = admin.Exec(t.Context(), "CREATE DATABASE "+name)
	testkit.Must(t, err)
	testkit.Must(t, admin.Close(t.Context()))

	pooled := *direct
	pooled.Host, pooled.Path = unusedAddress(t), "/"+name
	dir := t.TempDir()
	password, _ := direct.User.Password()
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "users"), fmt.Appendf(nil, "%q %q\n", direct.User.Username(), password), 0o600))
	settings := fmt.Sprintf(`[databases]
%s = host=%s port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
default_pool_size = %d
server_round_robin = 1
`, name, direct.Hostname(), direct.Port(), pooled.Port(), pooledSessions)
	if os.Getuid() == 0 { // It refuses to run as root.
		settings += "user = nobody\n"
	}
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), []byte(settings), 0o600))
	cmd := serverCommand(t, dir, "pgbouncer", "pgbouncer.ini")
	testkit.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	eventuallyTrue(t, "PgBouncer to listen", func() bool {
		conn, err := net.Dial("tcp", pooled.Host)
		return err == nil && conn.Close() == nil
	})
	return pooled.String()
}

func TestTwoServersBehindPgBouncer(t *testing.T) {
	database, ctx := startPgBouncer(t), t.Context()
	t.Setenv("SPOTLIGHT_DATABASE", database)
	t.Setenv("SPOTLIGHT_KEY", "a key for tests alone")
	h := home{t, t.TempDir()}
	token := strings.TrimSpace(string(h.run(0, "serve", "token")))
	h.run(0, "serve", "teams", "add", "sales")
	var servers []*apiclient.Client
	for range 2 {
		server, _ := startServe(t, h)
		client, err := apiclient.Remote(server.url, token)
		testkit.Must(t, err)
		servers = append(servers, client)
	}
	var writes atomic.Int64
	shop := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			writes.Add(1)
		}
	}))
	defer shop.Close()
	for i, server := range servers { // The second changes the tools, and so stores them again.
		_, err := server.Apply(ctx, api.Apply{Definition: fmt.Appendf(nil, `{"integration": "shop", "openapi": {"baseUrl": %q,
		  "document": {"openapi": "3.0.3", "paths": {"/orders": {
		    "get": {"operationId": "look", "summary": "Version %d."}, "post": {"operationId": "refund"}}}}}}`, shop.URL, i)})
		testkit.Must(t, err)
	}

	held, err := servers[0].Call(ctx, api.NewCall{Tool: "shop.refund"})
	testkit.Must(t, err)
	var all sync.WaitGroup
	for i := range 16 {
		all.Go(func() {
			server := servers[i%2]
			for range 10 {
				if call, err := server.Call(ctx, api.NewCall{Tool: "shop.look"}); err != nil || call.State != api.Done {
					t.Errorf("a read gave %+v, %v", call, err)
				}
			}
			if _, err := server.Approve(ctx, held.ID, api.Approval{}); err != nil && api.CodeOf(err) != api.Conflict {
				t.Errorf("an approval gave %v", err)
			}
		})
	}
	all.Wait()
	testkit.Equal(t, writes.Load(), 1)
	reads, err := servers[1].Calls(ctx, api.Filter{Tool: "look", State: api.Done})
	testkit.Must(t, err)
	testkit.Equal(t, len(reads), 160)
	pruned, err := servers[0].Prune(ctx, api.Pruning{Before: time.Now()})
	testkit.Must(t, err)
	testkit.Equal(t, pruned.Calls, 160)

	checkSessionsAreClean(t, database)
}

// checkSessionsAreClean holds every pooled session at once. None may keep anything that its next client would inherit.
func checkSessionsAreClean(t *testing.T, database string) {
	for range pooledSessions {
		conn, err := pgx.Connect(t.Context(), database+"&default_query_exec_mode=exec")
		testkit.Must(t, err)
		defer func() { _ = conn.Close(t.Context()) }()
		tx, err := conn.Begin(t.Context())
		testkit.Must(t, err)
		rows, err := tx.Query(t.Context(), `
			SELECT 'the statement ' || statement FROM pg_prepared_statements
			UNION ALL SELECT 'a lock' FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
			UNION ALL SELECT 'the setting ' || name FROM pg_settings WHERE source = 'session' AND setting <> reset_val
			UNION ALL SELECT 'the channel ' || pg_listening_channels()`)
		testkit.Must(t, err)
		left, err := pgx.CollectRows(rows, pgx.RowTo[string])
		testkit.Must(t, err)
		testkit.Equal(t, strings.Join(left, ", "), "")
	}
}
