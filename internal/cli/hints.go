package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const serverAllowsHosts = "on a server, only spotlight serve --allow-host allows one"

func usesServer() bool { return !workspace.FromEnvironment().Embedded() }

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
		if _, fromWorkspace := errors.AsType[*api.Problem](err); fromWorkspace && usesServer() {
			return serverAllowsHosts
		}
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

// withGenerateHint is withHint for an error from generating that definition's tools.
func withGenerateHint(err error, source integration.SourceInfo) error {
	failed, ok := errors.AsType[*integration.SourceError](err)
	switch {
	case errors.Is(err, integration.ErrNoSecret):
		err = fmt.Errorf("%w; this command uses no stored secret, but spotlight apply --dry-run does", err)
	case ok && failed.Status == http.StatusUnauthorized && source.Discovers && !source.Unattended:
		err = fmt.Errorf("%w; spotlight connect connects an account", err)
	}
	return withHint(err)
}

// withCallHint adds to a call's refusal the flag that gets past it.
func withCallHint(err error) error {
	if api.CodeOf(err) == api.NoHost {
		return fmt.Errorf("%w, or apply it with --base-url", err)
	}
	return err
}

// callFailure returns the problem of a call that has failed, with the flag that gets past it.
func callFailure(call *api.Call) error {
	problem := call.Problem
	switch call.ProblemCode {
	case api.UnlistedHost:
		// A run reaches even the embedded workspace by a URL, so it is told of both ways.
		if !usesServer() || os.Getenv("SPOTLIGHT_RUN") != "" {
			problem += "; apply again with --allow-host or --base-url to allow it"
		}
		if usesServer() {
			problem += "; " + serverAllowsHosts
		}
	case api.OverLimit:
		problem += "; spotlight apply --help lists the flags that raise the limits"
	}
	return errors.New(problem)
}
