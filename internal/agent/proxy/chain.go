package proxy

import (
	"cmp"
	"encoding/base64"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/elazarl/goproxy"
	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"
)

// chain sends what is not relayed by the user's own proxy, if there is one.
func chain(inner *goproxy.ProxyHttpServer, getenv func(string) string) {
	either := func(name string) string { return cmp.Or(getenv(strings.ToLower(name)), getenv(name)) }
	choose := (&httpproxy.Config{
		HTTPSProxy: cmp.Or(either("HTTPS_PROXY"), either("ALL_PROXY")),
		HTTPProxy:  cmp.Or(either("HTTP_PROXY"), either("ALL_PROXY")),
		NoProxy:    either("NO_PROXY"),
	}).ProxyFunc()
	dialer := &net.Dialer{Timeout: 30 * time.Second}
	inner.Tr.DialContext, inner.Tr.DisableCompression, inner.Tr.IdleConnTimeout = dialer.DialContext, true, 90*time.Second
	inner.Tr.Proxy = func(req *http.Request) (*url.URL, error) { return choose(req.URL) }
	inner.ConnectDial = func(network, address string) (net.Conn, error) {
		next, err := choose(&url.URL{Scheme: "https", Host: address})
		switch {
		case err != nil:
			return nil, err
		case next == nil:
			return dialer.Dial(network, address)
		case next.Scheme == "http" || next.Scheme == "https":
			return inner.NewConnectDialToProxyWithHandler(next.String(), func(connect *http.Request) {
				if password, _ := next.User.Password(); next.User != nil {
					connect.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(next.User.Username()+":"+password)))
				}
			})(network, address)
		}
		through, err := socks.FromURL(next, dialer)
		if err != nil {
			return nil, err
		}
		return through.Dial(network, address)
	}
}
