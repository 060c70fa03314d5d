package integration

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/url"
	"time"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Options says what one call into this package may reach. The zero value reads
// no local file, and reaches only public addresses.
//
// A host is "name", "name:port" or "*.domain". Without a port it matches any.
type Options struct {
	// Files holds the files that a definition and its references may read. Prefer
	// the FS of an [os.Root], which keeps symbolic links inside it.
	Files fs.FS
	// AllowHosts, when not empty, lists all that may be reached. These hosts may
	// be private, and references may lead to them.
	AllowHosts []string
	// TrustHosts lists hosts that may be private and that references may lead to,
	// without shutting out the public ones. It adds nothing to AllowHosts.
	TrustHosts []string
	// Transport carries every request. It hides the address that is dialled, so
	// only each hop's URL is checked. An integration with tls settings cannot use it.
	Transport http.RoundTripper
	// Pool keeps connections, and the tokens of grants that need no person, from one
	// call to the next. Without it each call fetches its own token and, unless
	// Transport is set, opens its own connections.
	Pool *Pool
	// Tenant says whose calls these are, where several teams share a Pool. A token or
	// a connection with tls settings serves only one integration of one tenant.
	Tenant string
	// ProxyFromEnvironment honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
	ProxyFromEnvironment bool
	// Header is sent when reading a private source, to its origin alone. It is
	// never stored.
	Header http.Header
	// Answers adds to each tool a sketch of its answer. Reading the source's
	// responses for that makes a run about a tenth slower.
	Answers bool
	Limits  Limits
	// Progress, if set, is told how many bytes of a URL have arrived, from any
	// goroutine. Total is -1 when it is not known.
	Progress func(url string, read, total int64)
	// OverlapsIfFreed, if set, is given [toolspec.Set.OverlapsIfFreed] of a set that is generated. Only
	// generating knows the operations that the set leaves out.
	OverlapsIfFreed func(map[string][]toolspec.Overlap)

	// CheckID, if set, lets the program refuse an integration's ID, such as one that it uses for
	// something else. A bare description is given an ID that passes.
	CheckID func(id string) error

	// Secret looks up a secret by its name, without "secret.". It returns
	// [ErrNoSecret] when there is none.
	Secret func(ctx context.Context, name string) (Secret, error)
	// Token returns the connection's OAuth access token, or [ErrNoSecret].
	Token func(ctx context.Context) (string, error)
	// TokenRefused, if set, is told when a read of a source or a call fails after its
	// token was refused. If it reports that Token now gives a new one, a read is tried once
	// more. A write that was sent never is. Its error is added to the failure's.
	TokenRefused func(ctx context.Context, refusal Refusal) (renewed bool, err error)
	// Actions holds those that hand-written tools name and the definition lacks.
	Actions map[string]Action
	// Approved is the digest of the call that a person approved.
	Approved string
	// Session, if set, is the one in which an MCP tool is called. See [OpenSession].
	// Without it, each call has a session of its own, so the server forgets what the call sets.
	Session *Session
	// ToolProgress, if set, is told what an MCP server reports while it works on a call.
	// It is called from another goroutine, and never after [Send] has returned.
	ToolProgress func(Progress)

	refused func(*http.Response) // withRenewal sets this.
	// forSet sets these three. Only an integration's requests are advised to change a definition.
	forIntegration bool
	tls            *tlsClient
	grant          *grant
	// checking says that no call will follow, so that a grant fetches no token.
	checking bool
	// onlyFiles says that no tool is wanted. See [ReadFiles].
	onlyFiles bool
}

// Action runs a hand-written tool in the embedding program. Its inputs have been
// checked, and approved if the tool waits.
type Action func(ctx context.Context, inputs json.RawMessage) (*Answer, error)

// Pool keeps connections and tokens, and checks each address as it is dialled. One
// Pool can serve calls with different Options at once. The zero Pool is ready.
type Pool struct {
	pool   egress.Pool
	tokens tokenCache
}

// Close closes the connections that are idle.
func (p *Pool) Close() { p.pool.Close() }

// Limits bound the work that a source can cause. A zero field takes its default.
type Limits struct {
	// Bytes is the size of a description: all its files, and each with its YAML
	// aliases expanded. The default is 256 MiB, and the most is 2 GiB.
	Bytes int64
	// Depth is the nesting of lists and objects. The default is 500.
	Depth int
	// Files is the number of files in a description. The default is 10,000.
	Files int
	// Set is the size of the tools that are generated, counted as the memory that they
	// would take if they shared nothing. The default is 128 MiB.
	Set int64
	// Fetch is the time for one URL. The default is 60 seconds.
	Fetch time.Duration
	// Redirects is the number that one request follows. The default is 5, and a
	// negative number follows none.
	Redirects int
	// Answer is the size of a call's answer. The default is 16 MiB.
	Answer int64
	// Call is the time for one call, with its retries. The default is 60 seconds.
	Call time.Duration
}

// DefaultLimits returns the value that each limit has when it is left zero.
func DefaultLimits() Limits { return Limits{}.orDefault() }

func (l Limits) orDefault() Limits {
	l.Bytes = min(cmp.Or(l.Bytes, 256<<20), document.MaxBytes)
	l.Depth = cmp.Or(l.Depth, document.DefaultDepth)
	l.Files = cmp.Or(l.Files, 10_000)
	l.Set = cmp.Or(l.Set, 128<<20)
	l.Fetch = cmp.Or(l.Fetch, time.Minute)
	l.Redirects = max(0, cmp.Or(l.Redirects, 5))
	l.Answer = cmp.Or(l.Answer, 16<<20)
	l.Call = cmp.Or(l.Call, time.Minute)
	return l
}

func (l Limits) document() document.Limits { return document.Limits{Bytes: l.Bytes, Depth: l.Depth} }

func (o *Options) egress() egress.Config {
	c := egress.Config{
		Policy:    egress.Policy{Only: o.AllowHosts, Trusted: o.TrustHosts},
		Transport: o.Transport,
		Proxy:     o.ProxyFromEnvironment,
		Redirects: o.Limits.orDefault().Redirects,
		Refused:   o.refused,
		TLS:       o.tls.egress(),
	}
	if o.forIntegration {
		c.Explain = o.tls.explain
	}
	if o.Pool != nil {
		c.Pool = &o.Pool.pool
	}
	return c
}

// Client returns the guarded client, for a host's own requests such as those of
// OAuth. It reaches what the options allow, keeps to their limits on redirects,
// answers and calls, and adds no header or credential. Close its idle connections when done.
func (o Options) Client() *http.Client {
	limits := o.Limits.orDefault()
	config := o.egress()
	config.MaxAnswer = limits.Answer
	client := egress.NewClient(config)
	client.Timeout = limits.Call
	return client
}

// reader returns a guarded reader whose Header and credentials go to origin. Close its
// client's idle connections when done.
func (o *Options) reader(base, origin *url.URL, credentials credentials) *source.Reader {
	limits := o.Limits.orDefault()
	config := o.egress()
	config.Explain = o.tls.explain
	config.Origin = origin
	config.Header = o.Header
	config.Credentials = credentials.authorizers()
	config.Leaks = credentials.redactor().Finds
	return &source.Reader{
		Files:    o.Files,
		Base:     base,
		Client:   egress.NewClient(config),
		Policy:   config.Policy,
		Progress: o.Progress,
		Answers:  o.Answers,
		Limits:   limits.document(),
		MaxFiles: limits.Files,
		Timeout:  limits.Fetch,
	}
}
