package store

import (
	"context"
	"slices"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Rule is one person's rule for a tool.
type Rule struct {
	Tool, Route string
	Rule        approvaldefaults.Rule
}

// Covering returns those of an integration's rules that are for a tool, under this name or an earlier one.
func Covering(rules []Rule, t *toolspec.Tool) (covering []approvaldefaults.Rule) {
	if len(rules) == 0 {
		return nil
	}
	route := ruleRoute(t)
	for _, r := range rules {
		if r.Tool == t.Name || slices.Contains(t.PlainNames, r.Tool) || r.Route != "" && r.Route == route {
			covering = append(covering, r.Rule)
		}
	}
	return covering
}

// ruleRoute is empty for a hand-written tool, since several can share one.
func ruleRoute(t *toolspec.Tool) string {
	if t.Does != "" {
		return ""
	}
	return operationOf(t)
}

// Rules lists a person's rules for an integration.
func (s *Store) Rules(ctx context.Context, team, person, integration string) ([]Rule, error) {
	fields := func(r *Rule) []any { return []any{&r.Tool, &r.Route, (*string)(&r.Rule)} }
	const query = `SELECT tool, route, rule FROM rules WHERE team = $1 AND person = $2 AND integration = $3`
	return queryAll(ctx, s, fields, query, team, person, integration)
}

// PutRule stores a person's rule for a tool, in place of any under this name or an earlier one.
func (s *Store) PutRule(
	ctx context.Context, team, person, integration string, t *toolspec.Tool, rule approvaldefaults.Rule,
) error {
	key := []any{team, person, integration, t.Name, ruleRoute(t)}
	return s.Atomically(ctx, team, func(tx *Store) error {
		err := tx.exec(ctx, `
			DELETE FROM rules
			WHERE team = $1 AND person = $2 AND integration = $3 AND (tool = $4 OR route = $5 AND route <> '')`, key...)
		if err != nil {
			return err
		}
		return tx.exec(ctx, `
			INSERT INTO rules (team, person, integration, tool, route, rule) VALUES ($1, $2, $3, $4, $5, $6)`,
			append(key, string(rule))...)
	})
}

// WaitingWith lists the calls that wait to be made with a person's own connection.
func (s *Store) WaitingWith(ctx context.Context, team, person string) ([]Call, error) {
	return s.calls(ctx, `team = $1 AND state = 'waiting' AND connection = $2`, team, person)
}
