package authserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Token is what a token endpoint gave.
type Token struct {
	Access, Refresh string
	// Life is zero if the answer does not say how long the access token lasts.
	Life time.Duration
	// Scopes is nil if the answer does not say what was granted.
	Scopes []string
}

// RenewAfter returns the age at which a token with this life is replaced: early enough that it outlasts a call.
func RenewAfter(life time.Duration) time.Duration { return life - min(time.Minute, life/4) }

// An answer holds the fields of an endpoint's answer. Each is read alone, so one of an odd type costs no other.
type answer map[string]json.RawMessage

// parseAnswer reads JSON or else a form, whatever the answer's type says. Any other body has no fields of use.
func parseAnswer(body []byte) answer {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	fields := answer{}
	if bytes.HasPrefix(body, []byte("{")) {
		_ = json.Unmarshal(body, &fields) // What is not JSON leaves it empty.
		return fields
	}
	if bytes.ContainsAny(body, "<\n") {
		return fields // A page may hold a link with a query.
	}
	form, _ := url.ParseQuery(string(body)) // It skips the parts that it cannot read.
	for name := range form {
		fields[name], _ = json.Marshal(form.Get(name)) // Any string can be encoded.
	}
	return fields
}

// text returns a field that is a string, or else "".
func (a answer) text(name string) (text string) {
	_ = json.Unmarshal(a[name], &text) // Another type leaves it empty.
	return text
}

// object returns a field that is an object, or else nil.
func (a answer) object(name string) (fields answer) {
	_ = json.Unmarshal(a[name], &fields) // Another type leaves it nil.
	return fields
}

// refusal returns the error of RFC 6749, section 5.2, with the words that providers put elsewhere.
func (a answer) refusal() (code, description string) {
	nested := a.object("error")
	code = cmp.Or(a.text("error"), nested.text("code"), nested.text("type"))
	description = cmp.Or(a.text("error_description"), a.text("reason"), a.text("message"), nested.text("message"))
	return code, description
}

func (a answer) token() *Token {
	// Slack puts a bot's token at the top, and the token of the person who signed in under authed_user.
	if a.text("access_token") == "" {
		a = a.object("authed_user")
	}
	return &Token{Access: a.text("access_token"), Refresh: a.text("refresh_token"), Life: a.life(), Scopes: a.scopes()}
}

// life reads expires_in, which may have a fraction or be a string.
func (a answer) life() time.Duration {
	seconds, err := strconv.ParseFloat(strings.Trim(string(a["expires_in"]), `"`), 64)
	if err != nil || math.IsNaN(seconds) || seconds <= 0 {
		return 0
	}
	return time.Duration(min(seconds, math.MaxInt32) * float64(time.Second))
}

// scopes reads scope, which should be separated by spaces. GitHub and Slack use commas, and some give a list.
func (a answer) scopes() (scopes []string) {
	var given texts
	_ = json.Unmarshal(a["scope"], &given) // Another type says nothing.
	for _, text := range given {
		scopes = append(scopes, strings.Fields(strings.ReplaceAll(text, ",", " "))...)
	}
	return scopes
}
