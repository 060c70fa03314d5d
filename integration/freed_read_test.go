package integration_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestAFreedReadThatLooksLikeAWriteIsSentOnce(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer server.Close()
	description := "servers: [{url: '" + server.URL + "'}]\npaths: {/send: {get: {operationId: sendSms}}}"

	waiting := testkit.Generate(t, description)
	testkit.Equal(t, testkit.Tool(t, waiting, "send-sms").ReadOnly, true)

	set := testkit.Generate(t, description, "tools: {approval: {send-sms: false}}")
	testkit.Equal(t, testkit.Tool(t, set, "send-sms").WritesUnasked(), true)
	call, err := integration.Prepare(set, "send-sms", nil)
	testkit.Must(t, err)
	opts := integration.Options{TrustHosts: []string{server.Listener.Addr().String()}}
	_, err = integration.Send(t.Context(), set, call, opts)
	testkit.Equal(t, errors.Is(err, integration.ErrUnknown), true)
	testkit.Equal(t, requests.Load(), 1)
}
