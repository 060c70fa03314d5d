package diagnostic

// Code is the kind of a [Diagnostic]. Codes are stable. Those of warnings are in the packages that give them.
type Code string

// The codes of problems, in a definition, a profile or a call's inputs alike.
const (
	// Syntax marks text that is not JSON or YAML.
	Syntax Code = "syntax"
	// Missing marks a value that is required and not given.
	Missing Code = "missing"
	// UnknownKey marks a key that its object does not take.
	UnknownKey Code = "unknown-key"
	// WrongType marks a value of another type than its place takes.
	WrongType Code = "wrong-type"
	// Conflict marks values that cannot be given together.
	Conflict Code = "conflict"
	// OverLimit marks a value that is past one of Spotlight's own limits.
	OverLimit Code = "over-limit"
	// Invalid marks a value that is wrong in any other way.
	Invalid Code = "invalid"
)
