package integration

import (
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/spotlight-tools/spotlight/internal/document"
	"github.com/spotlight-tools/spotlight/internal/schema"
	"github.com/spotlight-tools/spotlight/internal/source"
)

// A setSize adds up a set while it is built. A small description can give a huge set,
// since each tool gets a copy of its own of what the operations share.
type setSize struct {
	limit int64
	bytes atomic.Int64
	// schemas has the same limit, for the schemas that the tools are made from.
	schemas schema.Meter
}

// add counts a part of the set, such as a tool.
func (s *setSize) add(part any) { s.bytes.Add(sizeOf(reflect.ValueOf(part))) }

// countInputs makes an operation count its inputs as it reads them, so that
// they count even if the operation is then passed over.
func (s *setSize) countInputs(op *source.Operation) {
	build := op.Build
	op.Build = func() (*source.Draft, error) {
		draft, err := build()
		if err == nil {
			s.bytes.Add(int64(len(draft.Inputs)) * int64(reflect.TypeFor[source.Input]().Size()))
		}
		return draft, err
	}
}

func (s *setSize) exceeded() bool { return s.bytes.Load() > s.limit || s.schemas.Exceeded() }

func (s *setSize) err() error {
	if !s.exceeded() {
		return nil
	}
	return fmt.Errorf("%w: the tools and their schemas are larger than the limit of %s for a tool set; "+
		"choose fewer with include and exclude", ErrLimit, document.ByteSize(s.limit))
}

// sizeOf returns the bytes that a value refers to, as if it shared none of them. It goes
// by reflection so that a field which is added to a tool cannot be forgotten here.
func sizeOf(v reflect.Value) int64 {
	var size int64
	switch v.Kind() {
	case reflect.String:
		size = int64(v.Len())
	case reflect.Pointer:
		if !v.IsNil() {
			size = int64(v.Type().Elem().Size()) + sizeOf(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			size += sizeOf(v.Field(i))
		}
	case reflect.Slice:
		size = int64(v.Len()) * int64(v.Type().Elem().Size())
		if v.Type().Elem().Kind() == reflect.Uint8 {
			break
		}
		for i := range v.Len() {
			size += sizeOf(v.Index(i))
		}
	case reflect.Map:
		size = int64(v.Len()) * int64(v.Type().Key().Size()+v.Type().Elem().Size())
		for key, value := range v.Seq2() {
			size += sizeOf(key) + sizeOf(value)
		}
	}
	return size
}
