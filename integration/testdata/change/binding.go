package toolspec

import "github.com/spotlight-tools/spotlight/internal/guard/urls"

// RPC binds a tool to a procedure.
type RPC struct {
	Procedure string           `json:"procedure"`
	URL       string           `json:"url,omitempty"`
	Version   string           `json:"version,omitempty"`
	Inputs    map[string]Place `json:"inputs"`
}

func (r *RPC) traits() traits {
	return traits{key: "rpc", method: "rpc", target: r.Procedure, endpoint: r.URL, inputs: r.Inputs}
}

func (r *RPC) rule() InputRule { return InputRule{} }

func (r *RPC) detailSize() int { return len(r.Version) }

func (r *RPC) audience(*Set) string { return urls.Origin(r.URL) }

func (r *RPC) setEndpoint(t *Tool, endpoint string) {
	changed := *r
	changed.URL = endpoint
	t.RPC = &changed
}

func (r *RPC) outline(t *Tool) { t.RPC = &RPC{Procedure: r.Procedure, Inputs: r.Inputs} }
