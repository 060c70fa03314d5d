package document

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

func (d *Document) parseYAML(ctx context.Context, text string, limits Limits) error {
	if d.parseYAMLInParts(ctx, text, findCuts(text, partBytes), limits) {
		return nil
	}
	return d.parseWholeYAML(ctx, text, limits)
}

func (d *Document) parseWholeYAML(ctx context.Context, text string, limits Limits) error {
	text, substituted := substitute(text)
	root, err := loadYAML(ctx, strings.NewReader(text), limits)
	if err != nil {
		return d.yamlError(ctx, text, limits, err)
	}
	tree := newYAMLTree(d, limits, substituted)
	size, err := tree.measure(root)
	if err != nil {
		return err
	}
	return tree.write(root, size)
}

// loadYAML reads the stream's one document. Empty ones around it, as a stray
// "---" makes, are passed over.
func loadYAML(ctx context.Context, r io.Reader, limits Limits) (*yaml.Node, error) {
	depth := loaderlimits.DepthFunc(func(depth int, _ *yaml.DepthContext) error {
		if depth > limits.Depth {
			return limits.tooDeep()
		}
		return nil
	})
	loader, err := yaml.NewLoader(stoppable{stopped: ctx.Err, r: r}, yaml.WithPlugin(loaderlimits.New(depth)))
	if err != nil {
		return nil, err
	}
	var root *yaml.Node
	for {
		var doc yaml.Node
		switch err := loader.Load(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("it is empty")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, err
		case len(doc.Content) == 0 || doc.Content[0].Kind == yaml.ScalarNode && doc.Content[0].Value == "":
			continue
		case root != nil:
			err := errors.New("a second YAML document starts here; a file may hold only one")
			return nil, &Error{Line: doc.Line, Err: err}
		default:
			root = doc.Content[0]
		}
	}
}

// stoppable lets a cancelled context end a long parse.
type stoppable struct {
	stopped func() error
	r       io.Reader
}

func (s stoppable) Read(p []byte) (int, error) {
	if err := s.stopped(); err != nil {
		return 0, err
	}
	return s.r.Read(p)
}

func (d *Document) yamlError(ctx context.Context, text string, limits Limits, err error) error {
	var placed *Error
	var syntax *yaml.LoadError
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &placed):
		placed.File = d.Name
		return placed
	case !errors.As(err, &syntax):
		return &Error{File: d.Name, Err: err}
	}
	line := syntax.Mark.Line
	message := syntax.Message
	if message == limits.tooDeep().Error() { // the library keeps only the text of a plugin's error
		return &Error{File: d.Name, Line: line, Err: limits.tooDeep()}
	}
	if line == 0 { // the library gives no line for a control character
		isControl := func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) }
		line = lineAt(text, max(0, strings.IndexFunc(text, isControl)))
	}
	if at := syntax.Mark.Line; at > 0 && strings.HasPrefix(strings.TrimLeft(nthLine(text, at), " "), "\t") {
		message = "a tab in the indentation; YAML takes only spaces there"
	} else if strings.Contains(nthLine(text, at-1)+nthLine(text, at), ":\u00a0") {
		message = "a no-break space follows a colon on this line or the one before; YAML needs a plain space there"
	} else if syntax.ContextMsg != "" && syntax.ContextMark.Line != line {
		message += fmt.Sprintf(" %s from line %d", syntax.ContextMsg, syntax.ContextMark.Line)
	}
	return &Error{File: d.Name, Line: line, Err: errors.New("not valid YAML: " + message)}
}

func nthLine(text string, n int) string {
	for line := range strings.Lines(text) {
		n--
		if n == 0 {
			return line
		}
	}
	return ""
}
