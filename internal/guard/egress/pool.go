package egress

import (
	"crypto/sha256"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"syscall"
	"time"
)

// Pool keeps connections for many clients, whatever their policies. The zero Pool is ready.
type Pool struct {
	mu         sync.Mutex
	transports map[route]*pooled
}

// A pooled is the transport of one route.
type pooled struct {
	*http.Transport
	lastUsed time.Time
}

// idleTimeout is how long a connection is kept without a request.
const idleTimeout = 90 * time.Second

// Each route has its own connections, so that one to a private address is never
// reused by a request that may not have dialled it.
type route struct {
	public  bool // the address is checked when it is dialled
	proxied bool
	fresh   bool // a new HTTP/1 connection each time, on which net/http repeats nothing
	// handshake keeps a connection that was verified or signed in for one owner from any other.
	handshake [sha256.Size]byte
}

func (p *Pool) transport(r route, h handshake) *http.Transport {
	r.handshake = h.digest()
	p.mu.Lock()
	defer p.mu.Unlock()
	if t := p.transports[r]; t != nil {
		t.lastUsed = time.Now()
		return t.Transport
	}
	p.dropUnused()
	dialer := &net.Dialer{Timeout: 30 * time.Second}
	t := &http.Transport{
		DialContext:         dialer.DialContext,
		ForceAttemptHTTP2:   !r.fresh,
		DisableKeepAlives:   r.fresh,
		MaxIdleConns:        256,
		MaxIdleConnsPerHost: 128, // A caller may have as many calls in flight.
		IdleConnTimeout:     idleTimeout,
		TLSHandshakeTimeout: 15 * time.Second,
	}
	if r.public {
		dialer.Control = refusePrivate
	}
	if r.proxied {
		t.Proxy = http.ProxyFromEnvironment
	}
	h.secure(t, dialer)
	if p.transports == nil {
		p.transports = map[route]*pooled{}
	}
	p.transports[r] = &pooled{Transport: t, lastUsed: time.Now()}
	return t
}

// dropUnused keeps the routes of certificates that have been replaced from piling up. A request under way goes on.
func (p *Pool) dropUnused() {
	for r, t := range p.transports {
		if time.Since(t.lastUsed) > idleTimeout {
			t.CloseIdleConnections()
			delete(p.transports, r)
		}
	}
}

// Close closes the connections that are idle.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.transports {
		t.CloseIdleConnections()
	}
}

// refusePrivate runs after the name is resolved and before the connection is
// made, so a name that changes its answer gains nothing.
func refusePrivate(_, address string, _ syscall.RawConn) error {
	addr, err := netip.ParseAddrPort(address)
	if err != nil || !isPublic(addr.Addr()) {
		return notPublic(address)
	}
	return nil
}
