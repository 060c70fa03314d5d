package source

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// Resolver follows the references of the description in root. Without network
// it follows none to a server. Check Err when done with it.
func (r *Reader) Resolver(ctx context.Context, root *document.Document, network bool) *document.Resolver {
	load := func(from *document.Document, target *url.URL) (*document.Document, error) {
		if isRoot(root, target) {
			return root, nil
		}
		if IsRemote(target) && !network {
			return nil, egress.ErrNotAllowed
		}
		if err := r.mayRefer(root, from, target); err != nil {
			return nil, err
		}
		once, _ := r.referenced.LoadOrStore(target.String(), sync.OnceValues(func() (*document.Document, error) {
			return r.readReferenced(ctx, target)
		}))
		return once.(func() (*document.Document, error))()
	}
	return &document.Resolver{Root: root, Load: load}
}

// isRoot reports whether a reference leads to the description's first file. That may have
// been fetched with a token in its query, which its references to itself lack.
func isRoot(root *document.Document, target *url.URL) bool {
	if root.URL == nil {
		return false
	}
	return target.String() == root.URL.String() || target.RawQuery == "" && urls.Bare(target) == urls.Bare(root.URL)
}

// mayRefer keeps references to the description's own origin and the allowed
// hosts. Which local files they may reach is up to Files.
func (r *Reader) mayRefer(root, from *document.Document, target *url.URL) error {
	switch {
	case !IsRemote(target) && IsRemote(from.URL), target.Scheme == "file":
		return fmt.Errorf("%w: it leads to a local file", egress.ErrNotAllowed)
	case !IsRemote(target), r.Policy.Names(target), IsRemote(root.URL) && urls.SameOrigin(root.URL, target):
		return nil
	}
	origin := url.URL{Scheme: target.Scheme, Host: target.Host}
	return fmt.Errorf("%w: %s is neither the description's own origin nor an allowed host",
		egress.ErrUnlistedHost, origin.String())
}

func (r *Reader) readReferenced(ctx context.Context, target *url.URL) (*document.Document, error) {
	if err := errors.Join(ctx.Err(), r.Err()); err != nil {
		return nil, err
	}
	f, err := r.read(ctx, target)
	var doc *document.Document
	if err == nil {
		doc, err = r.Parse(ctx, f)
	}
	if errors.Is(err, document.ErrLimit) {
		fatal := err
		r.fatal.CompareAndSwap(nil, &fatal)
	}
	// The reference names the file already, and this name depends on the working directory.
	var placed *document.Error
	if errors.As(err, &placed) {
		err = placed.Err
		if placed.Line > 0 {
			err = fmt.Errorf("line %d: %w", placed.Line, placed.Err)
		}
	}
	return doc, err
}

// Err returns the limit that a referenced file passed, if one did. Any other
// fault in such a file costs only the parts that refer to it.
func (r *Reader) Err() error {
	if err := r.fatal.Load(); err != nil {
		return *err
	}
	return nil
}
