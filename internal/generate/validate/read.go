package validate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// The limits on a value, which hold before any schema is looked at.
const (
	// MaxBytes has room for several files of 32 MiB in base64.
	MaxBytes = 128 << 20
	// MaxDepth is the nesting of lists and objects.
	MaxDepth = 128
	// MaxValues counts keys too. It has room for a list of 10 MiB, however short its items.
	MaxValues = 6_000_000
	// MaxKeys is lower, since a key costs several times what a value does.
	MaxKeys = 2_000_000
	// MaxMembers is the number of keys in one object.
	MaxMembers = 100_000
	// longestNumber is enough to write any float64 in full.
	longestNumber = 1100
)

// ErrSyntax marks text that is not JSON, or in which an object repeats a key.
var ErrSyntax = errors.New("not valid JSON")

// overLimit is the error for a part of a value that is past a limit.
type overLimit struct{ diagnostic.Diagnostic }

func overLimitAt(path []string, format string, args ...any) error {
	return overLimit{Diagnostic: Problem(diagnostic.OverLimit, path, fmt.Sprintf(format, args...))}
}

func (e overLimit) Error() string { return e.String() }

// ProblemOf returns the problem that an error of [Read] stands for.
func ProblemOf(err error) diagnostic.Diagnostic {
	if placed, ok := errors.AsType[overLimit](err); ok {
		return placed.Diagnostic
	}
	if errors.Is(err, ErrSyntax) {
		return diagnostic.Diagnostic{Code: diagnostic.Syntax, Message: err.Error()}
	}
	return diagnostic.Diagnostic{Code: diagnostic.OverLimit, Message: err.Error()}
}

// read returns the tree of data, and the number of keys and values in it.
func read(ctx context.Context, data []byte) (document.Node, int, error) {
	if len(data) > MaxBytes {
		return document.Node{}, 0, fmt.Errorf("the inputs are larger than the limit of %d MiB", MaxBytes>>20)
	}
	count, err := admit(ctx, data, MaxDepth)
	if err != nil {
		return document.Node{}, 0, err
	}
	value, err := document.ParseValue("inputs", data)
	return value, count, err
}

// admit counts the keys and values in data, and holds it to the limits without building
// anything. It also refuses a repeated key, which two readers could take in two ways.
func admit(ctx context.Context, data []byte, maxDepth int) (int, error) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data))
	count := 0
	keys := 0
	for count == 0 || dec.StackDepth() > 0 {
		var err error
		var scalar jsontext.Value
		switch dec.PeekKind() {
		case '}', ']':
			_, err = dec.ReadToken()
		case '{', '[':
			_, err = dec.ReadToken()
			count++
		default:
			scalar, err = dec.ReadValue()
			count++
		}
		if err != nil {
			return 0, fmt.Errorf("%w: %w", ErrSyntax, err)
		}
		if count > MaxValues {
			return 0, fmt.Errorf("the inputs hold more than the limit of %d keys and values", MaxValues)
		}
		if kind, length := dec.StackIndex(dec.StackDepth()); kind == '{' && length%2 == 1 {
			keys++
		}
		if keys > MaxKeys {
			return 0, fmt.Errorf("the inputs hold more than the limit of %d keys", MaxKeys)
		}
		if err := admitToken(dec, scalar, maxDepth); err != nil {
			return 0, err
		}
		if count%pollEvery == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return 0, fmt.Errorf("%w: more follows the value", ErrSyntax)
	}
	return count, nil
}

// admitToken judges the token that was just read. scalar is nil if that was a bracket.
func admitToken(dec *jsontext.Decoder, scalar jsontext.Value, maxDepth int) error {
	path := func() []string { return slices.Collect(dec.StackPointer().Tokens()) }
	kind, length := dec.StackIndex(dec.StackDepth())
	switch {
	case dec.StackDepth() > maxDepth:
		return overLimitAt(path()[:1], "is nested deeper than the limit of %d levels", maxDepth)
	case kind == '{' && length > 2*MaxMembers:
		object := path()[:dec.StackDepth()-1]
		return overLimitAt(object, "the object has more than the limit of %d keys", MaxMembers)
	case scalar.Kind() != '0':
		return nil
	case len(scalar) > longestNumber:
		return overLimitAt(path(), "the number is longer than %d characters", longestNumber)
	case !inRange(document.View(scalar)):
		return overLimitAt(path(), "the number is out of range")
	}
	return nil
}
