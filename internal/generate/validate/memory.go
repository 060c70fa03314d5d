package validate

// worthKeeping is the number of steps from which a result is remembered. Cheaper
// ones are worked out again, which keeps the memory to a fraction of the steps.
const worthKeeping = 64

// A memory holds results that one check may need again. The zero memory is empty.
type memory[K comparable, V any] struct {
	results map[K]V
}

// recall returns the result for a key, and works it out if it is not remembered.
func (m *memory[K, V]) recall(meter *meter, key K, work func() V) V {
	meter.spend(1)
	if result, known := m.results[key]; known {
		return result
	}
	before := meter.steps - meter.remembered
	result := work()
	cost := meter.steps - meter.remembered - before
	if cost < worthKeeping {
		return result
	}
	if m.results == nil {
		m.results = map[K]V{}
	}
	m.results[key] = result
	meter.remembered += cost
	return result
}
