package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A list is a server's tools, as it wrote them.
type list struct {
	tools    []document.Node
	warnings []toolspec.Warning
	// fileName is what warnings call a saved list. It is empty for one that a server gave.
	fileName string
	// instructions is what a live server says of how to use its tools.
	instructions string
}

func (l *list) warnPartial(why string) {
	message := why + ", so the server may have more tools than these"
	l.warnings = append(l.warnings, toolspec.Warning{Code: toolspec.PartialList, Message: message})
}

// readSaved reads a result of tools/list, the whole response, or only the tools.
func readSaved(ctx context.Context, s *Settings, r *source.Reader) (*list, error) {
	file, err := r.ReadEither(ctx, s.File, "mcp.document", s.Document)
	if err != nil {
		return nil, err
	}
	if err := document.CheckNotMarkup(file.Name, file.Text); err != nil {
		return nil, err
	}
	doc, err := r.Parse(ctx, file)
	if err != nil {
		return nil, err
	}
	result := doc.Root()
	if result.Get("result").Given() && !result.Get("tools").Given() {
		result = result.Get("result")
	}
	tools := result.Get("tools")
	switch {
	case result.Kind() == document.Array:
		tools = result
	case result.Get("mcpServers").Given(), result.Get("command").Given():
		err = fmt.Errorf("this is a client's configuration, not a list of tools. Name a remote server by its URL: %w",
			ErrTransport)
		return nil, &document.Error{File: file.Name, Err: err}
	case tools.Kind() != document.Array:
		err = errors.New(`not a saved MCP list: it has no list named "tools"`)
		return nil, &document.Error{File: file.Name, Err: err}
	}
	l := &list{tools: slices.Collect(tools.Items()), fileName: file.NameFrom(file)}
	if result.Get("nextCursor").Text() != "" {
		l.warnPartial("the saved list has a nextCursor, which marks it as one page of several")
	}
	return l, nil
}

// readServer asks for every page. Together they count as one fetch.
func readServer(ctx context.Context, s *Settings, r *source.Reader) (*list, error) {
	u, err := url.Parse(s.URL)
	if err != nil {
		return nil, &document.Error{File: "mcp.url", Err: urls.Cause(err)}
	}
	name := urls.Shown(u)
	timed, cancel := r.WithTimeout(ctx)
	defer cancel()
	to := server{url: u, client: r.Client, headers: s.Headers, received: func(total int64) error {
		if r.Progress != nil {
			r.Progress(name, total, -1)
		}
		if total > r.Limits.Bytes {
			return r.Limits.TooLarge()
		}
		return nil
	}}
	var l *list
	err = to.withSession(timed, func(ctx context.Context, s *session) (err error) {
		l, err = readPages(ctx, s, r, name)
		return err
	})
	var placed *document.Error
	if err != nil && !errors.As(err, &placed) {
		err = &document.Error{File: name, Err: r.Explain(timed, err)}
	}
	return l, err
}

func readPages(ctx context.Context, s *session, r *source.Reader, name string) (*list, error) {
	l := &list{instructions: r.Redactor.String(s.instructions)}
	var cursor json.RawMessage
	seen := map[string]bool{}
	for len(seen) < r.MaxFiles {
		// An empty cursor leads on like any other, but some servers mean it as the end.
		mayBeEnd := string(cursor) == `""`
		result, err := s.ask(ctx, "tools/list", params{Cursor: cursor})
		if refused, isRPC := errors.AsType[*jsonrpc.Error](err); isRPC {
			hasNoTools := cursor == nil && refused.Code == jsonrpc.CodeMethodNotFound
			if mayBeEnd || hasNoTools {
				return l, nil
			}
		}
		if err != nil {
			return nil, err
		}
		page, err := document.Parse(ctx, name, nil, string(result), r.Limits)
		if err != nil {
			return nil, err
		}
		next := page.Root().Get("nextCursor")
		// Long descriptions will be cut, and what a cut leaves of a secret could not be found.
		if clean := r.Redactor.Bytes(result); !bytes.Equal(clean, result) {
			page, err = document.Parse(ctx, name, nil, string(clean), r.Limits)
			if err != nil {
				return nil, err
			}
		}
		tools := page.Root().Get("tools")
		if tools.Kind() != document.Array && tools.Kind() != document.Null {
			return nil, errors.New(`the answer to tools/list has no list named "tools"`)
		}
		l.tools = slices.AppendSeq(l.tools, tools.Items())
		if !next.Given() {
			return l, nil
		}
		cursor = next.AppendJSON(nil)
		if seen[string(cursor)] {
			if !mayBeEnd {
				l.warnPartial("the server gave the same cursor twice")
			}
			return l, nil
		}
		seen[string(cursor)] = true
	}
	return nil, fmt.Errorf("%w: more pages than the file limit of %d", document.ErrLimit, r.MaxFiles)
}
