package schema

import (
	"cmp"
	"sync/atomic"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

const (
	// defaultLimit is that of a Meter which is given none.
	defaultLimit = 128 << 20
	// schemaBytes is about what one converted schema takes, and entryBytes one entry of a list in it.
	schemaBytes = 200
	entryBytes  = 32
)

// A Meter bounds the memory that Readers may convert schemas into. A schema is converted
// again for each one that extends it with allOf, so a small source can ask for very much.
type Meter struct {
	// Limit is in bytes. Zero takes a default of 128 MiB.
	Limit int64
	used  atomic.Int64
}

// Exceeded reports whether the limit was passed. From then on, every schema is read as a broken one.
func (m *Meter) Exceeded() bool { return m.used.Load() > cmp.Or(m.Limit, defaultLimit) }

// meter returns the reader's own Meter, unless it shares one.
func (r *Reader) meter() *Meter { return cmp.Or(r.Meter, &r.ownMeter) }

// countList counts a keyword's value, if it is a list.
func (r *Reader) countList(value document.Node) {
	if value.Kind() == document.Array {
		r.meter().used.Add(int64(value.Len()) * entryBytes)
	}
}

// tooLarge stands for a schema that is not read because the meter is past its limit.
func tooLarge() *Schema {
	s := &Schema{}
	s.editExtras().broken = []Broken{{At: "#", Message: "the schemas are too large once their references are merged"}}
	return s
}
