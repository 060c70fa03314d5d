package toolspec

// Flow is where a description says that a person signs in with OAuth. It has
// OpenID, or else Authorize and Token. It is used only with [OAuth2.Discover].
type Flow struct {
	Authorize string `json:"authorize,omitempty"`
	Token     string `json:"token,omitempty"`
	// Refresh is where tokens are renewed, if that is not at Token.
	Refresh string `json:"refresh,omitempty"`
	// OpenID is the URL of an OpenID configuration, which gives the endpoints.
	OpenID string `json:"openId,omitempty"`
}

// discoveredSchemes returns as much of the schemes as says where the set's people sign in.
func (s *Set) discoveredSchemes() []Scheme {
	if !s.signsIn() || !s.Connection.OAuth2.Discover {
		return nil
	}
	var schemes []Scheme
	for _, scheme := range s.Schemes {
		if scheme.Flow != nil {
			schemes = append(schemes, Scheme{Name: scheme.Name, Flow: scheme.Flow})
		}
	}
	return schemes
}
