package workspace_test

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

var rounds = flag.Int("rounds", 4, "how many servers to kill, and how many calls to approve in a race")

// A pair is two servers of one database. The first is in this process, and stays.
type pair struct {
	*testing.T
	home, token string
	first       *apiclient.Client

	mu sync.Mutex
	// got counts the shop's requests, by method and order.
	got map[string]int
}

// newPair begins a test. In the child process it serves instead, until it is killed.
func newPair(t *testing.T) *pair {
	t.Parallel()
	if home := os.Getenv("SECOND_SERVER_HOME"); home != "" {
		fmt.Println(begin(t, home, loopback)().url)
		_, _ = os.Stdin.Read(make([]byte, 1)) // This ends if the parent dies first.
		t.SkipNow()
	}
	p := &pair{T: t, home: t.TempDir(), got: map[string]int{}}
	p.first = begin(t, p.home, loopback)().owner(t)
	token, err := p.first.CreateToken(t.Context(), api.NewToken{Scopes: api.Scopes()})
	testkit.Must(t, err)
	p.token = token.Value
	applyShop(t, p.first, func(_ http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.got[r.Method+" "+path.Base(r.URL.Path)]++
		p.mu.Unlock()
		time.Sleep(time.Millisecond)
	})
	return p
}

// startSecond runs the other server as a process of its own.
func (p *pair) startSecond() (second *apiclient.Client, kill func()) {
	child := exec.CommandContext(p.Context(), os.Args[0], "-test.run=^"+p.Name()+"$")
	child.Env = append(os.Environ(), "SECOND_SERVER_HOME="+p.home)
	_, err := child.StdinPipe()
	testkit.Must(p, err)
	out, err := child.StdoutPipe()
	testkit.Must(p, err)
	testkit.Must(p, child.Start())
	url, err := bufio.NewReader(out).ReadString('\n')
	testkit.Must(p, err)
	second, err = apiclient.Remote(strings.TrimSpace(url), p.token)
	testkit.Must(p, err)
	return second, func() {
		testkit.Must(p, child.Process.Kill())
		_ = child.Wait() // It says that the child was killed.
	}
}

func (p *pair) times(request string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.got[request]
}

func TestThirtyTwoApprovalsAtTwoServersSendACallOnce(t *testing.T) {
	p := newPair(t)
	second, kill := p.startSecond()
	defer kill()
	servers := []*apiclient.Client{p.first, second}
	for round := range *rounds {
		held, err := servers[round%2].Call(t.Context(), order("refund", int64(round)))
		testkit.Must(t, err)
		var approved atomic.Int64
		var racers sync.WaitGroup
		for i := range 32 {
			racers.Go(func() {
				_, err := servers[i%2].Approve(t.Context(), held.ID, api.Approval{})
				if err == nil {
					approved.Add(1)
				} else if api.CodeOf(err) != api.Conflict {
					t.Error(err)
				}
			})
		}
		racers.Wait()
		testkit.Equal(t, approved.Load(), 1)
		testkit.Equal(t, p.times(fmt.Sprint("POST ", round)), 1)
	}
}

// work reads, holds and approves at a server until that is gone. It tells of each call that it was told waits.
func work(ctx context.Context, server *apiclient.Client, orders *atomic.Int64, told func(id string)) {
	for {
		id := orders.Add(1)
		if _, err := server.Call(ctx, order("look", id)); err != nil {
			return
		}
		held, err := server.Call(ctx, order("refund", id))
		if err != nil {
			return
		}
		told(held.ID)
		if _, err := server.Approve(ctx, held.ID, api.Approval{}); err != nil {
			return
		}
	}
}

func TestAKilledServerLosesNoCallAndRepeatsNone(t *testing.T) {
	p := newPair(t)
	random := rand.New(rand.NewPCG(1, 2))
	var orders atomic.Int64
	for range *rounds {
		second, kill := p.startSecond()
		told := make(chan string, 10_000)
		var workers sync.WaitGroup
		for range 4 {
			workers.Go(func() { work(t.Context(), second, &orders, func(id string) { told <- id }) })
		}
		var ids []string
		select {
		case id := <-told:
			ids = append(ids, id)
		case <-time.After(time.Minute):
			t.Error("the second server held no call")
		}
		time.Sleep(time.Duration(random.Int64N(int64(40 * time.Millisecond))))
		kill()
		workers.Wait()
		close(told)
		for id := range told {
			ids = append(ids, id)
		}
		// Each must still be there, and is sent only if it still waits.
		for _, id := range ids {
			if _, err := p.first.Approve(t.Context(), id, api.Approval{}); err != nil && api.CodeOf(err) != api.Conflict {
				t.Errorf("the call %s: %v", id, err)
			}
		}
	}
	p.checkJournal()
}

// checkJournal holds the journal to what the shop got.
func (p *pair) checkJournal() {
	calls, err := p.first.Calls(p.Context(), api.Filter{})
	testkit.Must(p, err)
	journalled := map[string]bool{}
	tally := map[string]int{}
	for _, call := range calls {
		var inputs struct{ ID string }
		testkit.Must(p, json.Unmarshal(call.Inputs, &inputs))
		request := map[string]string{"shop.look": "GET ", "shop.refund": "POST "}[call.Tool] + inputs.ID
		journalled[request] = true
		sent := p.times(request)
		tally[fmt.Sprintf("%s %s, sent %d:", call.Tool, call.State, sent)]++
		if sent > 1 || call.State == api.Done && sent == 0 || call.State == api.Waiting && sent > 0 {
			p.Errorf("%s is %s, and was sent %d times", request, call.State, sent)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for request := range p.got {
		if !journalled[request] {
			p.Errorf("%s was sent, and is not in the journal", request)
		}
	}
	p.Logf("%d kills left %v", *rounds, tally)
}
