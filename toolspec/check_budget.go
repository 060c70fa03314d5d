package toolspec

import (
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// A budget bounds the alternatives that one check tries. The validator tries each
// of them to the end, so where they recur, every level of a value multiplies the
// work, and a few hundred bytes would take hours.
//
// It is an extension of the validator's, which gives those no state for one check
// and no way to stop it but a panic that the validator itself recovers.
type budget struct {
	mu   sync.Mutex // held through a check
	left int
}

const overBudget = jsonschema.InfiniteLoopError("over budget")

func (b *budget) Compile(_ jsonschema.CompilerContext, schema map[string]any) (jsonschema.ExtSchema, error) {
	if schema["anyOf"] == nil && schema["oneOf"] == nil {
		return nil, nil
	}
	return b, nil
}

func (b *budget) Validate(jsonschema.ValidationContext, any) error {
	if b.left--; b.left < 0 {
		panic(overBudget) //nolint:forbidigo // the validator returns it as an error
	}
	return nil
}

// validate checks a value that took size bytes as JSON. The nil budget has no bound.
func (b *budget) validate(schema *jsonschema.Schema, value any, size int) error {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.left = 2000 + 8*size
	}
	return schema.Validate(value)
}
