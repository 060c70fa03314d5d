package source

import "context"

// Challenger is a [Kind] whose server says where to sign in when it refuses a request.
type Challenger[S any] interface {
	// Challenges makes a request that only reads, even if the settings hold a saved description.
	// It returns the WWW-Authenticate headers of a 401, and nil after anything else.
	Challenges(ctx context.Context, settings *S, r *Reader) []string
}
