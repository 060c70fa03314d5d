package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// This file words the commands that a person should run in order to sign in.

// repeatableFlags returns the flags that shaped an apply's tools, without anything that may hold a credential.
func repeatableFlags(flags *pflag.FlagSet) []string {
	skipped := []string{"format", "dry-run", "header", "secret", "scheme", "user", "prefix", "host"}
	var words []string
	flags.Visit(func(flag *pflag.Flag) {
		if slices.Contains(skipped, flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if flag.NoOptDefVal != "" {
				words = append(words, "--"+flag.Name+"="+value)
			} else {
				words = append(words, "--"+flag.Name, urls.ShownText(value))
			}
		}
	})
	return words
}

func commandLine(words ...string) string {
	line := "spotlight"
	for _, word := range words {
		line += " " + shellWord(word)
	}
	return line
}

// applyWithSecret returns the command that repeats an apply with a key.
func applyWithSecret(id string, declared *api.Security) string {
	words := append([]string{"apply"}, declared.Arguments...)
	name := strings.ToUpper(id) + "_KEY"
	if api.CheckSecretName(name) != nil {
		name = "KEY_" + strings.ToUpper(id) // An ID may start with a digit.
	}
	ways := likelyWays(declared, false)
	if len(ways) == 0 {
		words = append(words, "--secret", name)
	} else {
		words = append(words, flagsForWay(declared, ways[0], name, len(ways) > 1)...)
	}
	if len(declared.Origins) > 0 && !namesHost(declared.Arguments, declared.Origins) {
		words = append(words, "--host", hostOf(declared.Origins[0]))
	}
	return commandLine(words...)
}

func flagsForWay(declared *api.Security, way api.Way, secret string, isChoice bool) []string {
	var words []string
	for i, scheme := range schemesOf(declared, way) {
		name := secret
		if i > 0 {
			name = fmt.Sprintf("%s_%d", secret, i+1)
		}
		words = append(words, "--secret", name)
		if isChoice || len(way.Schemes) > 1 {
			words = append(words, "--scheme", scheme.Name)
		}
		if scheme.Basic {
			words = append(words, "--user", "USER")
		}
	}
	return words
}

// namesHost reports whether an apply's SOURCE or --base-url is at one of the origins.
func namesHost(arguments, origins []string) bool {
	if slices.Contains(arguments, "--base-url") {
		return true
	}
	return len(arguments) > 0 && slices.ContainsFunc(origins, func(origin string) bool {
		return sameOrigin(origin, arguments[0])
	})
}

func sameOrigin(a, b string) bool {
	first, errA := url.Parse(a)
	second, errB := url.Parse(b)
	return errA == nil && errB == nil && urls.SameOrigin(first, second)
}

// hostOf returns a URL's host with any port, or "" for what is no URL.
func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || !urls.IsWeb(u) {
		return ""
	}
	return u.Host
}

// signInAdvice says how to give a key to an integration that has none.
func signInAdvice(i *api.Integration) string {
	declared := &i.Security
	switch {
	case declared.HasOAuth:
		return "to send its connection's token, add auth: {oauth2: {connection: true}} to its definition"
	case len(declared.Ways) > 0 && len(likelyWays(declared, false)) == 0:
		return "no fixed secret can meet its schemes; see Signing in, in the manual"
	case len(declared.Arguments) == 0: // Terraform or a program applied it, or its tools are a saved set.
		host := "HOST"
		if len(declared.Origins) > 0 {
			host = hostOf(declared.Origins[0])
		}
		return "list secret.NAME under auth.secrets in its definition, and run: " +
			commandLine("secrets", "set", "NAME", "--host", host)
	}
	command := applyWithSecret(i.Integration, declared)
	if takesOnlyOAuth(declared) { // Otherwise a person would give their client secret, and the API would be sent it.
		return "for an OAuth client, see Signing in, in the manual; with an access token, run: " + command
	}
	return "run: " + command
}

func takesOnlyOAuth(declared *api.Security) bool {
	isOther := func(s toolspec.Scheme) bool { return s.Type == "apiKey" || s.Type == "http" }
	return len(declared.Schemes) > 0 && !slices.ContainsFunc(declared.Schemes, isOther)
}

// setGrantCommand returns the command that stores a grant's secret.
func setGrantCommand(grant *api.GrantSecret) string {
	bindings := []integration.Binding{{Host: cmp.Or(grant.TokenHost, "TOKEN_HOST")}}
	if grant.APIHost != grant.TokenHost {
		bindings = append(bindings, integration.Binding{Host: grant.APIHost, TokensOnly: true})
	}
	return setCommand(grant.Name, bindings)
}

// describedPlace returns where the description wants a secret. ok is false if that takes a choice, or if the secret
// is not the source's only key.
func describedPlace(declared *api.Security, name string) (place integration.Binding, ok bool) {
	ways := likelyWays(declared, false)
	if !slices.Equal(declared.Keys, []string{"secret." + name}) || len(ways) != 1 || len(ways[0].Schemes) != 1 {
		return place, false
	}
	place, ok = api.PlaceOf(schemesOf(declared, ways[0])[0])
	if place.Basic {
		place.User = "USER"
	}
	return place, ok
}

// setMissingCommand returns the command that stores a secret which a definition names.
func setMissingCommand(declared *api.Security, name string) string {
	place, ok := describedPlace(declared, name)
	if !ok {
		return commandLine("secrets", "set", name, "--host", "HOST")
	}
	place.Host = "HOST"
	if len(declared.Origins) == 1 {
		place.Host = hostOf(declared.Origins[0])
	}
	return setCommand(name, []integration.Binding{place})
}

// replaceAdvice says how to store a secret that an API has refused, in the description's place if it has another.
func replaceAdvice(declared *api.Security, name string, bindings []integration.Binding) string {
	place, ok := describedPlace(declared, name)
	if !ok || isDeclared(declared, bindings) {
		return "to replace the secret " + name + ", run: " + setCommand(name, bindings)
	}
	var moved []integration.Binding
	for _, binding := range bindings {
		place.Host, place.TokensOnly = binding.Host, binding.TokensOnly
		moved = append(moved, place)
	}
	return fmt.Sprintf("%s went as %s, and the description asks for %s; to send it so, run: %s",
		name, sentAs(bindings[0]), sentAs(place), setCommand(name, moved))
}

// setCommand returns the command that stores a secret at these bindings' hosts, in the first one's place.
func setCommand(name string, bindings []integration.Binding) string {
	words := []string{"secrets", "set", name}
	for _, host := range boundHosts(bindings) {
		words = append(words, "--host", host)
	}
	for _, host := range tokenHosts(bindings) {
		words = append(words, "--tokens-to", host)
	}
	place := bindings[0]
	// Authorization is the default, but a secret with no other flag would also be free to fill an input.
	if place.Header != "" && (place.Header != "Authorization" || !place.HasPlace()) {
		words = append(words, "--header", place.Header)
	}
	if place.Query != "" {
		words = append(words, "--query", place.Query)
	}
	if place.Prefix != "" {
		words = append(words, "--prefix", place.Prefix)
	}
	if place.User != "" {
		words = append(words, "--user", place.User)
	} else if place.Basic {
		words = append(words, "--basic")
	}
	return commandLine(words...)
}

// refusalAdvice says how to sign in after an API has refused a call. It returns "" if that is not
// the trouble, or if the caller may not look at the integration, as a run may not.
func refusalAdvice(inv *invocation, call *api.Call) string {
	if call.Status != http.StatusUnauthorized && call.Status != http.StatusForbidden {
		return ""
	}
	id, _, _ := strings.Cut(call.Tool, ".")
	stored, err := inv.Integration(inv.ctx, id)
	if err != nil || call.Request == nil {
		return ""
	}
	if len(call.Request.Auth) == 0 {
		// Some APIs, such as Vault's, answer 403 to a call with no key.
		return "the call carried no secret; to sign in, " + signInAdvice(stored)
	}
	secrets, err := inv.Secrets(inv.ctx)
	if err != nil || call.Status == http.StatusForbidden {
		return ""
	}
	for _, secret := range secrets {
		if slices.Contains(call.Request.Auth, "secret."+secret.Name) {
			return replaceAdvice(&stored.Security, secret.Name, secret.Bindings)
		}
	}
	return ""
}
