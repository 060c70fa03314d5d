package cli

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// This file binds, reads and stores the keys of an apply with --secret.

// bind settles each key's bindings. A new one gets hosts, and every one must reach one of the origins.
// def is nil for a description that has not been read.
func (s *signIn) bind(def *integration.Definition, declared *api.Security, hosts, origins []string) error {
	var taken []integration.Binding
	for i, k := range s.keys {
		var places []integration.Binding
		var err error
		k.fillsInput = fillsInput(def, k.name)
		if k.fillsInput {
			places = []integration.Binding{{}}
		} else if k.stored == nil || s.secret.saysPlace() || k.mayMove(declared, def) {
			places, err = s.placesOf(i, declared)
		}
		if err != nil {
			return err
		}
		for _, place := range places {
			if k.fillsInput {
				break
			}
			clashes := func(other integration.Binding) bool { return sameSlot(place, other) }
			if slices.ContainsFunc(taken, clashes) {
				return usageError("two schemes would both be sent as %s; to give some tools another key, "+
					"apply them apart, with --integration and --include", sentAs(place))
			}
			taken = append(taken, place)
		}
		if k.stored == nil {
			err = k.bindNew(places, hosts, origins)
		} else {
			err = k.bindStored(places, origins, def)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fillsInput reports whether a definition puts a secret in an input.
func fillsInput(def *integration.Definition, name string) bool {
	if def == nil || def.Rules() == nil {
		return false
	}
	for _, adjustment := range def.Rules().Adjust {
		for _, input := range adjustment.Inputs {
			if input.Secret == "secret."+name {
				return true
			}
		}
	}
	return false
}

// placesOf returns where key i goes: as the flags say, or else as the description does.
func (s *signIn) placesOf(i int, declared *api.Security) ([]integration.Binding, error) {
	names := s.secret.schemes
	if len(names) == 0 {
		name, err := s.chooseScheme(declared)
		if err != nil {
			return nil, err
		}
		names = []string{name}
	} else if len(s.keys) > 1 {
		names = names[i : i+1]
	}
	var places []integration.Binding
	for _, name := range names {
		place, err := placeNamed(declared, name)
		if err != nil {
			return nil, err
		}
		isAlone := len(s.secret.schemes) <= 1
		if s.secret.user != "" && (place.Basic || isAlone) {
			place = integration.Binding{Header: place.Header, Query: place.Query, User: s.secret.user}
		}
		if s.secret.prefixGiven && place.Header == "Cookie" {
			place.Prefix += s.secret.prefix
		} else if s.secret.prefixGiven {
			place.Prefix = s.secret.prefix
		}
		places = append(places, place)
	}
	return places, nil
}

// chooseScheme returns the one scheme that can be meant, as --scheme would name it.
func (s *signIn) chooseScheme(declared *api.Security) (string, error) {
	ways := likelyWays(declared, s.secret.user != "")
	takesBasic := len(ways) > 0 && slices.ContainsFunc(schemesOf(declared, ways[0]), isBasicScheme)
	switch {
	case len(s.keys) > 1:
		return "", usageError("give each --secret its own --scheme, in the same order%s",
			listWays(declared, declared.Ways))
	case s.secret.user != "" && !takesBasic:
		return "basic", nil
	case len(declared.Ways) == 0:
		return "bearer", nil
	case len(ways) == 0:
		return "", usageError("no fixed secret can meet the description's schemes; "+
			"if the API takes a key too, give --scheme with %s%s", ownSchemes, listWays(declared, declared.Ways))
	case len(ways) > 1:
		return "", usageError("the description has several ways to sign in; choose one:%s",
			listWays(declared, declared.Ways))
	case len(ways[0].Schemes) > 1:
		return "", usageError("the API wants several keys at once; give a --secret before each --scheme:%s",
			listWays(declared, ways))
	}
	return ways[0].Schemes[0], nil
}

// isDeclared reports whether the description asks for a key in one of these places, or asks for none at all.
func isDeclared(declared *api.Security, bindings []integration.Binding) bool {
	for _, scheme := range declared.Schemes {
		place, sendable := api.PlaceOf(scheme)
		if sendable && slices.ContainsFunc(bindings, func(b integration.Binding) bool { return samePlace(b, place) }) {
			return true
		}
	}
	return len(declared.Schemes) == 0
}

// mayMove reports whether a stored key should go where the description says, since it was stored with no place.
func (k *key) mayMove(declared *api.Security, def *integration.Definition) bool {
	return k.isMovable(def) && !isDeclared(declared, k.stored.Bindings)
}

// isMovable reports whether a stored key has no place of its own, and nothing else that relies on where it goes.
func (k *key) isMovable(def *integration.Definition) bool {
	isOther := func(id string) bool { return def == nil || id != def.Integration }
	return !k.stored.Shared && len(k.stored.Profiles) == 0 && !slices.ContainsFunc(k.stored.UsedBy, isOther) &&
		!slices.ContainsFunc(k.stored.Bindings, integration.Binding.HasPlace)
}

func (k *key) bindNew(places []integration.Binding, hosts, origins []string) error {
	for _, place := range places {
		bindings, err := bindTo(hosts, place)
		if err != nil {
			return err
		}
		k.bindings = append(k.bindings, bindings...)
	}
	if len(origins) == 0 && len(hosts) == 0 {
		return usageError("the source names no host for the secret to go to; give --base-url URL")
	}
	if err := checkReaches(k.bindings, origins); !errors.Is(err, errOtherHost) {
		return err
	}
	return usageError("the secret would go to %s, which you have not named; "+
		"if it is meant for that host, add --host %s",
		hostOf(origins[0]), shellWord(hostOf(origins[0])))
}

// bindStored never gives a stored key another host. That takes its value, which only its owner has.
func (k *key) bindStored(places []integration.Binding, origins []string, def *integration.Definition) error {
	hosts := boundHosts(k.stored.Bindings)
	err := checkReaches(k.stored.Bindings, origins)
	if errors.Is(err, errOtherHost) {
		return usageError("the secret %s is bound to %s, and would have to go to %s; use another name, or set it again",
			k.name, joinAnd(hosts), hostOf(origins[0]))
	}
	if err != nil || !slices.ContainsFunc(places, k.lacks) {
		return err
	}
	for _, place := range places {
		bindings, err := bindTo(hosts, place)
		if err != nil {
			return err
		}
		k.bindings = append(k.bindings, bindings...)
	}
	if !k.isMovable(def) {
		return usageError("the secret %s is set already, and goes as %s; to move it, run: %s",
			k.name, sentAs(k.stored.Bindings[0]), setCommand(k.name, k.bindings))
	}
	return nil
}

// lacks reports whether a stored key does not go to a place.
func (k *key) lacks(place integration.Binding) bool {
	return !k.fillsInput && !slices.ContainsFunc(k.stored.Bindings, func(b integration.Binding) bool {
		return samePlace(b, place) && (place.User == "" || place.User == b.User)
	})
}

var errOtherHost = errors.New("the secret is bound to another host")

// checkReaches fails unless the bindings let a key go to one of the origins.
func checkReaches(bindings []integration.Binding, origins []string) error {
	if len(origins) == 0 || slices.ContainsFunc(origins, func(origin string) bool { return covers(bindings, origin) }) {
		return nil
	}
	if u, err := url.Parse(origins[0]); err == nil && !urls.Confidential(u) {
		return usageError("a secret goes only over HTTPS or to loopback, and not to %s; give --base-url with https",
			origins[0])
	}
	return errOtherHost
}

// readValues asks for each key that is not stored. From a pipe, several keys take a line each.
func (s *signIn) readValues() error {
	missing := slices.DeleteFunc(slices.Clone(s.keys), func(k *key) bool { return k.stored != nil || k.value != "" })
	s.meter.stop()
	var lines []string
	if len(missing) > 1 && terminalIn(s.inv.Env) == nil {
		text, err := readHidden(s.inv.Env, "the secret's value")
		if err != nil {
			return err
		}
		lines = strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })
		if len(lines) != len(missing) {
			return usageError("standard input must have one line for each of the %d secrets that are not set",
				len(missing))
		}
	}
	for i, k := range missing {
		if terminalIn(s.inv.Env) != nil {
			note(s.inv.Err, "", k.name+" is not set. It will go "+k.destination(k.bindings))
		}
		var err error
		if lines != nil {
			k.value = lines[i]
		} else {
			k.value, err = readHidden(s.inv.Env, "the secret's value")
		}
		if err != nil {
			return err
		}
		if err := k.checkValue(s.secret.saysPlace()); err != nil {
			return err
		}
	}
	return nil
}

func (k *key) checkValue(placeWasGiven bool) error {
	if strings.TrimSpace(k.value) == "" {
		return usageError("the secret %s is not set, and no value was given; give it on standard input", k.name)
	}
	if k.bindings[0].Basic && !placeWasGiven && !strings.Contains(k.value, ":") {
		return usageError("the API takes HTTP Basic; give --user USER, or --scheme basic if the key is the user's name")
	}
	given := k.newSecret()
	secret := integration.Secret{Value: given.Value, Bindings: given.Bindings}
	if err := secret.Check(); err != nil {
		return usageError("the secret %s: %w", k.name, err)
	}
	return nil
}

// newSecret drops a word such as Bearer that was pasted with the key, as descriptions often ask for.
func (k *key) newSecret() api.NewSecret {
	value := k.value
	prefix := k.bindings[0].Prefix
	if strings.HasSuffix(prefix, " ") && len(value) > len(prefix) && strings.EqualFold(value[:len(prefix)], prefix) {
		value = value[len(prefix):]
	}
	return newSecret(value, k.bindings)
}

// storeKeys sets the new keys and places the stored ones. It returns the names of the new ones, even with an error.
func (s *signIn) storeKeys() (created []string, err error) {
	if s.dryRun {
		return nil, nil
	}
	if err := s.readValues(); err != nil {
		return nil, err
	}
	for _, k := range s.keys {
		if k.bindings == nil {
			continue
		}
		secret := k.newSecret()
		secret.KeepValue = k.stored != nil
		set, err := s.inv.SetSecret(s.inv.ctx, k.name, secret)
		if err != nil {
			return created, err
		}
		k.bindings = set.Bindings
		if k.stored == nil {
			created = append(created, k.name)
		}
	}
	return created, nil
}

// removeKeys takes back the keys of an apply that failed, so that the next try asks for them again.
func (s *signIn) removeKeys(names []string) error {
	var failures []error
	for _, name := range names {
		err := s.inv.RemoveSecret(s.inv.ctx, name)
		if api.CodeOf(err) != api.Conflict { // An integration that was waiting for this one now uses it.
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}
