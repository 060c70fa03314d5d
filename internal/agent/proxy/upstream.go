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

// useUpstreamProxy sends whatever is not relayed through the user's own proxy, if the environment names one.
func useUpstreamProxy(server *goproxy.ProxyHttpServer, getenv func(string) string) {
	inEitherCase := func(name string) string { return cmp.Or(getenv(strings.ToLower(name)), getenv(name)) }
	config := &httpproxy.Config{
		HTTPSProxy: cmp.Or(inEitherCase("HTTPS_PROXY"), inEitherCase("ALL_PROXY")),
		HTTPProxy:  cmp.Or(inEitherCase("HTTP_PROXY"), inEitherCase("ALL_PROXY")),
		NoProxy:    inEitherCase("NO_PROXY"),
	}
	upstreamFor := config.ProxyFunc()
	dialer := &net.Dialer{Timeout: 30 * time.Second}

	server.Tr.DialContext = dialer.DialContext
	server.Tr.DisableCompression = true
	server.Tr.IdleConnTimeout = 90 * time.Second
	server.Tr.Proxy = func(req *http.Request) (*url.URL, error) { return upstreamFor(req.URL) }
	server.ConnectDial = func(network, address string) (net.Conn, error) {
		upstream, err := upstreamFor(&url.URL{Scheme: "https", Host: address})
		switch {
		case err != nil:
			return nil, err
		case upstream == nil:
			return dialer.Dial(network, address)
		case upstream.Scheme == "http" || upstream.Scheme == "https":
			dial := server.NewConnectDialToProxyWithHandler(upstream.String(), func(connect *http.Request) {
				if upstream.User != nil {
					connect.Header.Set("Proxy-Authorization", basicAuthorization(upstream.User))
				}
			})
			return dial(network, address)
		}
		socksDialer, err := socks.FromURL(upstream, dialer)
		if err != nil {
			return nil, err
		}
		return socksDialer.Dial(network, address)
	}
}

// basicAuthorization returns the value of a Proxy-Authorization header.
func basicAuthorization(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}
