package graphql

import (
	"math"
)

// A width says how many fields of each type a selection takes.
type width struct {
	leaves, relations           uint8  // of the result itself
	briefLeaves, briefRelations uint8  // of the objects that it leads to
	errors                      uint8  // the leaves of an error
	members, briefMembers       uint16 // of a union or an interface, as the result and beyond it
	bytes                       uint16 // past which the selection is of no use
}

// widths returns the widths to try, the widest first. The last ones leave members of a union out.
func widths(depth uint8) [9]width {
	const every = math.MaxUint16
	usual := usualSelection * uint16(max(depth, defaultDepth))
	return [...]width{
		{
			leaves: 30, relations: 8, briefLeaves: 4, briefRelations: 3, errors: 8,
			members: every, briefMembers: 12, bytes: usual,
		},
		{
			leaves: 20, relations: 5, briefLeaves: 3, briefRelations: 2, errors: 8,
			members: every, briefMembers: 8, bytes: usual,
		},
		{
			leaves: 14, relations: 2, briefLeaves: 3, briefRelations: 1, errors: 6,
			members: every, briefMembers: 6, bytes: usual,
		},
		{
			leaves: 8, relations: 1, briefLeaves: 2, briefRelations: 1, errors: 4,
			members: every, briefMembers: 4, bytes: 2 * usual,
		},
		{
			leaves: 3, relations: 0, briefLeaves: 2, briefRelations: 0, errors: 3,
			members: every, briefMembers: 2, bytes: maxDocument,
		},
		{
			leaves: 2, relations: 0, briefLeaves: 1, briefRelations: 0, errors: 2,
			members: every, briefMembers: 1, bytes: maxDocument,
		},
		{
			leaves: 2, relations: 0, briefLeaves: 1, briefRelations: 0, errors: 1,
			members: 192, briefMembers: 1, bytes: maxDocument,
		},
		{
			leaves: 2, relations: 0, briefLeaves: 1, briefRelations: 0, errors: 1,
			members: 32, briefMembers: 0, bytes: maxDocument,
		},
		{
			leaves: 1, relations: 0, briefLeaves: 1, briefRelations: 0, errors: 1,
			members: 0, briefMembers: 0, bytes: maxDocument,
		},
	}
}
