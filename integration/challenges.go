package integration

import "context"

// Challenges asks the definition's MCP server for its tools without an OAuth token, and returns the
// WWW-Authenticate headers of its 401, which say where people sign in. It returns none for another kind of
// source, for a server that cannot be reached, and for one that asks for a token only on a call. d may be nil.
func (d *Definition) Challenges(ctx context.Context, opts Options) []string {
	if !d.SourceInfo().Discovers {
		return nil
	}
	head, err := d.head(ctx, opts)
	if err != nil {
		return nil
	}
	opts = opts.forSet(ctx, head)
	opts.Token = nil
	opts.grant = nil
	g := &generator{def: d, set: head, block: d.blocks()[0]}
	r, err := g.newReader(ctx, &opts)
	if err != nil {
		return nil
	}
	defer r.Client.CloseIdleConnections()
	return g.block.challenges(ctx, d, r)
}
