package workspace_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// The clients and the stand-in share the server's process, and so its cores.
const clients = 32

func shopUnderLoad(b *testing.B) (owner, agent *apiclient.Client) {
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = clients
	owner = begin(b, b.TempDir(), workspace.Service{AllowHosts: loopback.AllowHosts, MaxWaitingInRun: 20_000})().owner(b)
	applyShop(b, owner, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"id":7,"state":"paid","lines":[{"item":"tea","cents":450}]}`)
	})
	run, err := owner.StartRun(b.Context(), api.NewRun{Tools: []string{"shop"}})
	testkit.Must(b, err)
	return owner, owner.WithToken(run.Token)
}

// load makes n calls, each of which must reach a state.
func load(b *testing.B, agent *apiclient.Client, tool string, n int, want api.State) {
	var all sync.WaitGroup
	var next atomic.Int64
	for range clients {
		all.Go(func() {
			for id := next.Add(1); id <= int64(n); id = next.Add(1) {
				if call, err := agent.Call(b.Context(), order(tool, id)); err != nil || call.State != want {
					b.Errorf("got %+v, %v", call, err)
					return
				}
			}
		})
	}
	all.Wait()
}

func BenchmarkJournalledReads(b *testing.B) {
	owner, agent := shopUnderLoad(b)
	b.ResetTimer()
	load(b, agent, "look", b.N, api.Done)
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "reads/s")
	journal, err := owner.Calls(b.Context(), api.Filter{State: api.Done})
	testkit.Must(b, err)
	testkit.Equal(b, len(journal), b.N)
}

// BenchmarkHookedReads has a hook that never answers, so every event stays pending.
func BenchmarkHookedReads(b *testing.B) {
	owner, agent := shopUnderLoad(b)
	stalled := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-b.Context().Done() }))
	b.Cleanup(stalled.Close)
	_, err := owner.PutHook(b.Context(), "audit", api.NewHook{
		Watch: api.Watch{On: api.ToolUsed, Match: api.Match{Tools: []string{"shop.*"}}}, URL: stalled.URL, Secret: "whsec_YSBzaWduaW5nIGtleSBmb3IgdGVzdHMgYWxvbmU=",
	}, true)
	testkit.Must(b, err)
	b.ResetTimer()
	load(b, agent, "look", b.N, api.Done)
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "reads/s")
}

func BenchmarkTenThousandWaiting(b *testing.B) {
	owner, agent := shopUnderLoad(b)
	load(b, agent, "refund", 10_000, api.Waiting)
	for name, limit := range map[string]int{"page": 50, "all": 10_000} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				calls, err := owner.Calls(b.Context(), api.Filter{State: api.Waiting, Limit: limit})
				testkit.Must(b, err)
				testkit.Equal(b, len(calls), limit)
			}
		})
	}
}

// BenchmarkSoak reports the live heap after 5,000 reads, and after 45,000 more.
func BenchmarkSoak(b *testing.B) {
	_, agent := shopUnderLoad(b)
	heapAfter := func(reads int) float64 {
		load(b, agent, "look", reads, api.Done)
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	for b.Loop() {
		b.ReportMetric(heapAfter(5000), "MiB-early")
		b.ReportMetric(heapAfter(45_000), "MiB-late")
	}
}
