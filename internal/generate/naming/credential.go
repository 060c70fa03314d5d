package naming

import (
	"slices"
	"strings"
)

// EndsInCredential reports whether the last of a name's lowercase words, read with
// the one before it, stands for something that grants access.
func EndsInCredential(words []string) bool {
	last := words[len(words)-1]
	word := singular(last)
	before := ""
	if len(words) > 1 {
		before = singular(words[len(words)-2])
	}
	if qualifier, isToken := strings.CutSuffix(word, "token"); isToken {
		if qualifier == "" {
			qualifier = before
		}
		return !isHarmlessToken(qualifier, strings.HasSuffix(last, "s"))
	}
	switch word {
	case "pass", "pwd", "pw", "pin", "pincode", "jwt", "otp", "totp", "cookie", "dsn", "bearer", "authorization",
		"authorisation", "mnemonic", "cvv", "cvc", "psk", "salt", "kubeconfig", "cred":
		return true
	}
	return endsInAny(word, "secret", "password", "passwd", "passphrase", "passcode", "credential", "apikey",
		"privatekey", "privkey", "secretkey", "accesskey", "authkey", "appkey", "connectionstring") ||
		slices.Contains(grantingWords(word), before)
}

func singular(word string) string {
	word = strings.TrimRight(word, "0123456789")
	if strings.HasSuffix(word, "ss") {
		return word
	}
	return strings.TrimSuffix(word, "s")
}

func endsInAny(word string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// isHarmlessToken finds the tokens that mark a place in a list, keep a request from
// repeating, or count a model's text.
func isHarmlessToken(qualifier string, plural bool) bool {
	if endsInAny(qualifier, "next", "page", "paging", "pagination", "prev", "previous", "continuation", "continue",
		"cursor", "skip", "delta", "sync", "idempotency", "idempotence") {
		return true
	}
	return plural && endsInAny(qualifier, "max", "maximum", "min", "minimum", "num", "total", "input", "output",
		"prompt", "completion", "reasoning", "thinking", "budget", "cached", "new", "of", "stop")
}

// grantingWords lists the words that make a credential of an innocent one after them.
func grantingWords(innocent string) []string {
	switch innocent {
	case "key":
		return []string{
			"access", "account", "admin", "api", "app", "application", "auth", "client", "consumer", "decryption",
			"encryption", "hashed", "hmac", "ingest", "instrumentation", "integration", "license", "master", "priv",
			"private", "recovery", "root", "routing", "server", "service", "session", "shared", "signature", "signing",
			"ssh", "stream", "subscription", "tls", "unseal", "webhook", "write",
		}
	case "code":
		return []string{"access", "auth", "backup", "invite", "mfa", "recovery", "reset", "security", "verification"}
	case "hash":
		return []string{"calendar", "invite", "key"}
	case "string", "url", "uri", "link":
		return []string{
			"connection", "database", "invitation", "invite", "magic", "presigned", "reset", "signed", "webhook",
		}
	case "phrase":
		return []string{"pass", "recovery", "seed"}
	case "word":
		return []string{"pass"}
	}
	return nil
}
