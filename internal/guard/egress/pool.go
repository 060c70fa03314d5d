package egress

import (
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
	transports map[route]*http.Transport
}

// Each route has its own connections, so that one to a private address is never
// reused by a request that may not have dialled it.
type route struct {
	public  bool // the address is checked when it is dialled
	proxied bool
	fresh   bool // a new HTTP/1 connection each time, on which net/http repeats nothing
}

func (p *Pool) transport(r route) *http.Transport {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t := p.transports[r]; t != nil {
		return t
	}
	dialer := &net.Dialer{Timeout: 30 * time.Second}
	t := &http.Transport{
		DialContext:         dialer.DialContext,
		ForceAttemptHTTP2:   !r.fresh,
		DisableKeepAlives:   r.fresh,
		MaxIdleConns:        256,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     90 * time.Second,
		TLSHandshakeTimeout: 15 * time.Second,
	}
	if r.public {
		dialer.Control = refusePrivate
	}
	if r.proxied {
		t.Proxy = http.ProxyFromEnvironment
	}
	if p.transports == nil {
		p.transports = map[route]*http.Transport{}
	}
	p.transports[r] = t
	return t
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
