package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/spotlight-tools/spotlight/integration"
)

// withHint adds to the library's error the flag that gets past it. The library itself knows no flags.
func withHint(err error) error {
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted")
	}
	hint := sourceHint(err)
	if hint == "" {
		return err
	}
	return fmt.Errorf("%w; %s", err, hint)
}

func sourceHint(err error) string {
	switch {
	case errors.Is(err, integration.ErrLimit):
		return "--help lists the flags that raise the limits"
	case errors.Is(err, integration.ErrUnlistedHost):
		return "--allow-host allows one"
	}
	failed, ok := errors.AsType[*integration.SourceError](err)
	if !ok {
		return ""
	}
	switch failed.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return "a private source needs --header 'Authorization: ...'"
	case http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable:
		return "a live endpoint needs --kind graphql or --kind mcp"
	}
	return ""
}
