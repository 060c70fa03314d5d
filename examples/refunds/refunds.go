// Package refunds holds the description of the payments API that the README and the first guide call.
package refunds

import _ "embed"

// Description is what the stand-in publishes about itself.
//
//go:embed openapi.yaml
var Description []byte
