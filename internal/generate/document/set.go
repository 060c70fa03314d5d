package document

import "slices"

// Set holds distinct values in the order in which they came. A description's
// lists are nearly always short, and are then scanned, which allocates least; a
// long one is indexed. The zero value is empty.
type Set[T comparable] struct {
	list  []T
	index map[T]int
}

// SetOf returns the set of list's values. It may share list's memory, but never changes it.
func SetOf[T comparable](list []T) Set[T] {
	s := Set[T]{list: slices.Clip(list)}
	s.reindex()
	return s
}

func (s *Set[T]) reindex() {
	if s.index == nil && len(s.list) > wideFrom {
		s.index = make(map[T]int, len(s.list))
		for i, value := range slices.Backward(s.list) {
			s.index[value] = i
		}
	}
}

// Index returns a value's position, or -1.
func (s *Set[T]) Index(value T) int {
	if s.index == nil {
		return slices.Index(s.list, value)
	}
	if i, ok := s.index[value]; ok {
		return i
	}
	return -1
}

// Has reports whether the set holds value.
func (s *Set[T]) Has(value T) bool { return s.Index(value) >= 0 }

// Add adds value, and reports whether it is new.
func (s *Set[T]) Add(value T) bool {
	if s.Has(value) {
		return false
	}
	if s.index != nil {
		s.index[value] = len(s.list)
	}
	s.list = append(s.list, value)
	s.reindex()
	return true
}

// Grow makes room for n more values.
func (s *Set[T]) Grow(n int) { s.list = slices.Grow(s.list, n) }

// List returns the values in order.
func (s *Set[T]) List() []T { return s.list }
