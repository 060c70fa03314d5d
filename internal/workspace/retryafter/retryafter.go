// Package retryafter reads the Retry-After header.
package retryafter

import (
	"net/http"
	"strconv"
	"time"
)

// Delay returns how long a server asked to be left alone, up to limit. The header gives seconds or a date.
// It returns zero if the header is missing, cannot be read, or names a time that has passed.
func Delay(header http.Header, now time.Time, limit time.Duration) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil {
		// The limit comes first, since a great many seconds would overflow a duration.
		return time.Duration(min(seconds, uint64(limit/time.Second))) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(0, min(at.Sub(now), limit))
	}
	return 0
}
