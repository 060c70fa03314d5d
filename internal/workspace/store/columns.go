package store

import (
	"database/sql/driver"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Each type in this file is both an argument to a statement and a place to scan into.

// asJSON keeps a value as JSON.
type asJSON[T any] struct{ value *T }

func inJSON[T any](value *T) asJSON[T] { return asJSON[T]{value} }

// jsonColumn is the fields function of a query whose single column holds JSON.
func jsonColumn[T any](value *T) []any { return []any{inJSON(value)} }

func (c asJSON[T]) Value() (driver.Value, error) { return api.Marshal(c.value) }

func (c asJSON[T]) Scan(src any) error {
	if data, ok := src.([]byte); ok {
		return api.Unmarshal(data, c.value)
	}
	return nil
}

// micros keeps a time as microseconds, and the zero time as 0.
type micros struct{ at *time.Time }

func (c micros) Value() (driver.Value, error) {
	if c.at.IsZero() {
		return int64(0), nil
	}
	return c.at.UnixMicro(), nil
}

func (c micros) Scan(src any) error {
	if n, _ := src.(int64); n != 0 {
		*c.at = time.UnixMicro(n).UTC()
	}
	return nil
}

// validText keeps anyone's text, without the bytes that PostgreSQL refuses.
type validText struct{ text *string }

func (c validText) Value() (driver.Value, error) {
	return strings.ToValidUTF8(strings.ReplaceAll(*c.text, "\x00", "\ufffd"), "\ufffd"), nil
}

func (c validText) Scan(src any) error {
	*c.text, _ = src.(string)
	return nil
}

// withValidText cleans each text argument, so that a name that PostgreSQL would refuse is merely not found.
func withValidText(args []any) []any {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i], _ = validText{&text}.Value()
		}
	}
	return args
}

// scopeWords keeps scopes as words with spaces between them.
type scopeWords struct{ scopes *[]api.Scope }

func (c scopeWords) Value() (driver.Value, error) {
	return api.JoinScopes(*c.scopes, " "), nil
}

func (c scopeWords) Scan(src any) error {
	text, _ := src.(string)
	for word := range strings.FieldsSeq(text) {
		*c.scopes = append(*c.scopes, api.Scope(word))
	}
	return nil
}
