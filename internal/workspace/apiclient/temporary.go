package apiclient

import "github.com/spotlight-tools/spotlight/internal/workspace/api"

// IsTemporary reports whether asking again may succeed. An error without a code never reached the workspace.
// inOutage says that the try before this one failed too.
func IsTemporary(err error, inOutage bool) bool {
	switch api.CodeOf(err) {
	case "", api.Unavailable, api.Internal:
		return true
	case api.Unauthorized:
		// After an outage, a run's token is refused until its runner renews the lease.
		return inOutage
	}
	return false
}
