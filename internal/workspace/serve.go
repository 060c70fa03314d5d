package workspace

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/agent/mcpserver"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/people"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/web"
)

// Service says how to serve a workspace.
type Service struct {
	// Listen is the address, and PublicURL where people reach it if that is elsewhere.
	Listen, PublicURL string
	// Database is a PostgreSQL URL. Without it, the database is the one in Home.
	Database string
	// CertFile and KeyFile turn on TLS.
	CertFile, KeyFile string
	// AllowHosts, when not empty, lists all that may be reached. Without it, any public address may be.
	AllowHosts []string
	// Proxy honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
	Proxy bool
	// These limits are those of [server.Config].
	MaxBody                     int64
	MaxWaiting, MaxWaitingInRun int
	// Relist is how often each MCP server's tools are listed again. Zero is never.
	Relist time.Duration
	// Keep is how long the journal keeps a call that has ended. Zero is for ever.
	Keep time.Duration
	// MetricsListen, if set, is the address at which Prometheus can read /metrics.
	MetricsListen string

	Log *slog.Logger
	// Ready is told the server's URL, and on the first start the owner's sign-in link.
	Ready func(url, link string)
}

var errSharedKey = errors.New("with --database, set SPOTLIGHT_KEY, the same on every server; " +
	"make one with: openssl rand -base64 32")

// Serve runs a server until ctx ends, its key is changed, or its database is replaced or migrated by a newer
// release. It then lets the writes in flight finish.
func (s Settings) Serve(ctx context.Context, service Service) (err error) {
	listener, base, err := service.listen(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // serving closes it, if that is reached
	if service.Database != "" && s.Key == "" {
		return errSharedKey
	}
	config, err := s.unlock(ctx, service.Database)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, config.Store.Close()) }()
	config.URL = base
	pool := &integration.Pool{}
	defer pool.Close()
	config.Reach = func([]string) integration.Options {
		return integration.Options{AllowHosts: service.AllowHosts, ProxyFromEnvironment: service.Proxy, Pool: pool}
	}
	config.Log = service.Log
	config.MaxBody = service.MaxBody
	config.MaxWaiting = service.MaxWaiting
	config.MaxWaitingInRun = service.MaxWaitingInRun
	if service.MetricsListen != "" {
		stopMetrics, err := service.serveMetrics(ctx, config.Store)
		if err != nil {
			return err
		}
		defer stopMetrics()
	}

	link, err := people.Welcome(ctx, config.Store, time.Now())
	if err != nil {
		return err
	}
	if link != "" {
		link = api.SignInLink(base, link)
	}
	service.Log.Info("serving", "address", listener.Addr().String(), "url", base, "allowHosts", service.AllowHosts)
	service.Ready(base, link)
	config.Relist = service.Relist
	config.Keep = service.Keep
	var work sync.WaitGroup
	working, stopWork := context.WithCancel(ctx)
	work.Go(func() { server.Work(working, config) })
	var outdated error
	work.Go(func() {
		outdated = awaitOutdated(working, config)
		stopWork()
	})
	err = serve(working, listener, config)
	stopWork()
	work.Wait()
	service.Log.Info("stopped")
	return errors.Join(outdated, err)
}

// listen opens the listener, and returns the URL at which people reach it. It refuses to serve
// plain HTTP beyond loopback, since tokens would cross the network unencrypted.
func (s Service) listen(ctx context.Context) (listener net.Listener, base string, err error) {
	if err := s.CheckURL(); err != nil {
		return nil, "", err
	}
	publicURL := strings.TrimSuffix(s.PublicURL, "/")
	var certificate tls.Certificate
	if s.CertFile != "" {
		certificate, err = tls.LoadX509KeyPair(s.CertFile, s.KeyFile)
		if err != nil {
			return nil, "", fmt.Errorf("the TLS certificate: %w", err)
		}
	}
	listener, err = new(net.ListenConfig).Listen(ctx, "tcp", s.Listen)
	if err != nil {
		return nil, "", err
	}
	address := listener.Addr().(*net.TCPAddr)
	host, _, _ := net.SplitHostPort(s.Listen) // it has just been listened on
	if address.IP.IsUnspecified() {
		host = "localhost"
	}
	host = net.JoinHostPort(host, fmt.Sprint(address.Port))
	switch {
	case s.CertFile != "":
		config := &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}
		return tls.NewListener(listener, config), cmp.Or(publicURL, "https://"+host), nil
	case !address.IP.IsLoopback() && publicURL == "":
		refusal := fmt.Errorf("%s is not loopback, so give --tls-cert and --tls-key, "+
			"or the --url of a proxy that has TLS", s.Listen)
		return nil, "", errors.Join(refusal, listener.Close())
	}
	return listener, cmp.Or(publicURL, "http://"+host), nil
}

// CheckURL refuses a PublicURL that no link can be made from.
func (s Service) CheckURL() error {
	if err := checkPublicURL(strings.TrimSuffix(s.PublicURL, "/")); err != nil {
		return fmt.Errorf("--url: %w", err)
	}
	return nil
}

// checkPublicURL accepts "", or a URL without a path that a client would send its token to.
func checkPublicURL(address string) error {
	if address == "" {
		return nil
	}
	if _, err := apiclient.Remote(address, ""); err != nil {
		return err
	}
	parsed, err := url.Parse(address)
	if err == nil && parsed.Path != "" {
		return errors.New("the server must be at the root of its host")
	}
	return err
}

// Expose is Connect with a URL at which another process can use a token. The embedded
// workspace listens on loopback until done is called, and asks for a token there as a server does.
func (s Settings) Expose(ctx context.Context) (client *apiclient.Client, url string, done func() error, err error) {
	if !s.Embedded() {
		client, done, err = s.Connect(ctx)
		return client, s.URL, done, err
	}
	config, err := s.embedded(ctx)
	if err != nil {
		return nil, "", nil, err
	}
	client, err = s.asOwner(ctx, config)
	if err != nil {
		return nil, "", nil, errors.Join(err, config.Store.Close())
	}
	listener, url, err := Service{Listen: "127.0.0.1:0"}.listen(ctx)
	if err != nil {
		return nil, "", nil, errors.Join(err, config.Store.Close())
	}
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error, 1)
	go func() { served <- serve(serving, listener, config) }()
	closeStore := s.watchBackgroundWork(ctx, config.Store)
	return client, url, func() error {
		stop()
		return errors.Join(<-served, closeStore())
	}, nil
}

// site adds the pages and MCP to the API. They are only its clients, so they hold no rule about who may do what.
func site(handler http.Handler, limit func(http.Handler) http.Handler, sealer web.Sealer) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/v1/", handler)
	mux.Handle("/healthz", handler)
	client := apiclient.InProcess(handler).WithToken
	mux.Handle("/mcp", limit(mcpserver.Handler(client)))
	// An MCP client that gets a 401 looks here for an authorization server, and takes only a 404 to mean none.
	mux.HandleFunc("/.well-known/", noSuchDocument)
	mux.HandleFunc("/mcp/.well-known/", noSuchDocument)
	// Such a client then guesses where to register, and shows its user the answer.
	mux.HandleFunc("/register", noSuchDocument)
	mux.Handle("/", limit(web.New(web.Config{Client: client, Sealer: sealer})))
	return mux
}

func noSuchDocument(w http.ResponseWriter, _ *http.Request) {
	api.Respond(w, nil, api.Errorf(api.NotFound,
		"this server has no OAuth sign-in; /mcp takes a token in the header Authorization: Bearer TOKEN"))
}
