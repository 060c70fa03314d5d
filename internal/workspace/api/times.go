package api

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// ParseSpan reads a duration, or a number of days such as 7d.
func ParseSpan(text string) (time.Duration, error) {
	days, inDays := strings.CutSuffix(text, "d")
	if !inDays {
		return time.ParseDuration(text)
	}
	hours, err := time.ParseDuration(days + "h")
	if hours.Abs() > math.MaxInt64/24 {
		return 0, strconv.ErrRange
	}
	return 24 * hours, err
}

// FormatSpan writes a duration as [ParseSpan] reads it, in days if it is a whole number of them.
func FormatSpan(span time.Duration) string {
	const day = 24 * time.Hour
	if span%day == 0 {
		return fmt.Sprintf("%dd", span/day)
	}
	return span.String()
}

// ParseTime reads a time as a person types it: a span before now, or a date. One with no zone is in that of now.
// Empty text gives the zero time. The error follows the name of what was being read.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if ago, err := ParseSpan(text); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("takes a time such as 90m, 7d, 2027-01-31 or 2027-01-31T09:00:00Z, not %q", text)
}
