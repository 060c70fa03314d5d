//go:build interop

package interop_test

import (
	"fmt"
	"net"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func startTemporal(t *testing.T) *realServer {
	port := func() string {
		_, port, err := net.SplitHostPort(unusedAddress(t))
		testkit.Must(t, err)
		return port
	}
	httpPort := port()
	server := &realServer{url: "http://127.0.0.1:" + httpPort}
	cmd := serverCommand(t, t.TempDir(), "temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1",
		"--port", port(), "--http-port", httpPort)
	server.start(t, cmd, "/namespaces/default/workflows")
	return server
}

// Temporal's description is grpc-gateway's, with dotted names in paths. It needs no correction.
func TestTemporalJobs(t *testing.T) {
	t.Parallel()
	server := startTemporal(t)
	bothWays(t, func(j *job) {
		j.apply(fmt.Sprintf("openapi: {url: %s/swagger.json}", server.url))
		workflow := "/namespaces/default/workflows/" + j.way

		j.do("start-workflow-execution", `{"namespace": "default", "workflowId": %q, "workflowType": {"name": "Ship"},
			"taskQueue": {"name": "orders"}, "input": {"payloads": [{"order": 7}]}}`, j.way)
		j.do("signal-workflow-execution",
			`{"namespace": "default", "workflowExecution.workflowId": %q, "signalName": "paid"}`, j.way)
		j.do("terminate-workflow-execution",
			`{"namespace": "default", "workflowExecution.workflowId": %q, "reason": "It shipped."}`, j.way)
		testkit.Holds(j, server.get(j, workflow+"/history"), `"order":7`, `"paid"`, `"It shipped."`)

		// A page's token is bytes in base64, and goes back in the query.
		const page = `{"namespace": "default", "execution.workflowId": %q, "maximumPageSize": 1%s}`
		first := j.do("get-workflow-execution-history", page, j.way, "")
		token := fmt.Sprintf(`, "nextPageToken": %q`, valueAt(j, first.body, "nextPageToken"))
		second := j.do("get-workflow-execution-history", page, j.way, token)
		testkit.Equal(j, valueAt(j, second.body, "history", "events", "0", "eventId"), "3")
	})
}
