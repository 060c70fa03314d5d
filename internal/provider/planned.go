package provider

import (
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// plannedSoFar records what has been planned for some resources, so that the plans of others can be checked against it.
// Terraform plans a resource after those that it refers to, so each entry is here before it is needed.
type plannedSoFar struct {
	mu sync.Mutex
	// offers holds each integration's planned tools.
	offers map[address]api.Offer
	// unasked holds the names of each integration's planned writes that run without asking.
	unasked map[address][]string
	// relying holds the lines that were checked against an integration's stored tools,
	// since they do not refer to it. They are checked again if it is planned later.
	relying map[address][]api.Line
	// changingSecrets holds the secrets that are about to be set.
	changingSecrets map[address]bool
}

func newPlannedSoFar() plannedSoFar {
	return plannedSoFar{
		offers:          map[address]api.Offer{},
		unasked:         map[address][]string{},
		relying:         map[address][]api.Line{},
		changingSecrets: map[address]bool{},
	}
}

// setOffer records an integration's planned tools. It returns an error for each tool that a line would lose.
func (p *plannedSoFar) setOffer(at address, offer api.Offer) diag.Diagnostics {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.offers[at] = offer
	return p.recheckLines(at)
}

// withdrawOffer is setOffer for an integration that goes. It does nothing if another has taken its place.
func (p *plannedSoFar) withdrawOffer(at address) diag.Diagnostics {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, taken := p.offers[at]; taken {
		return nil
	}
	p.offers[at] = api.Offer{}
	return p.recheckLines(at)
}

// recheckLines checks the lines that relied on an integration's stored tools against its planned ones.
// The caller holds the lock.
func (p *plannedSoFar) recheckLines(at address) diag.Diagnostics {
	offerOf := func(integration string) (api.Offer, error) {
		if integration != at.name {
			return api.Offer{Open: true}, nil
		}
		return p.offers[at], nil
	}
	var diags diag.Diagnostics
	for _, line := range p.relying[at] {
		faults, _ := line.Unoffered(offerOf) // it fails only if offerOf does
		for _, f := range faults {
			detail := fmt.Sprintf("After this change, on the line %s, %s", line.Key, f.Message)
			diags.AddError(toolNotOffered, oneLine(detail))
		}
	}
	delete(p.relying, at)
	return diags
}

// offerTo returns an integration's planned tools. If it has none yet, it notes that the line relies on its stored ones.
func (p *plannedSoFar) offerTo(line api.Line, at address) (offer api.Offer, planned bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	offer, planned = p.offers[at]
	if !planned && at.team != "" {
		p.relying[at] = append(p.relying[at], line)
	}
	return offer, planned
}

// setUnasked records the names of an integration's planned writes that run without asking.
func (p *plannedSoFar) setUnasked(at address, names []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unasked[at] = names
}

// unaskedIn returns what setUnasked recorded.
func (p *plannedSoFar) unaskedIn(at address) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.unasked[at]
}

func (p *plannedSoFar) setSecretChanging(secret address, changing bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.changingSecrets[secret] = changing
}

// isSecretChanging reports whether a team's secret, or the shared one of that name, is about to be set.
func (p *plannedSoFar) isSecretChanging(secret address) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	shared := secret
	shared.team = api.AllTeams
	return p.changingSecrets[secret] || p.changingSecrets[shared]
}
