package store

import (
	"slices"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// The labels of the workspace's own sealed values.
const (
	KeyCheckLabel        = "key check"
	FingerprintKeysLabel = "fingerprint keys"
)

// A sealedColumn says how [Store.Reseal] finds and opens the values in one column.
type sealedColumn struct {
	table, name string
	// key lists the columns of the table's primary key.
	key []string
	// A value's label is kind, and then what these SQL expressions give as text.
	kind  string
	label []string
	// relabel, if set, finishes a label that SQL alone cannot give.
	relabel func(r Resealer, label []string) ([]string, error)
	// fingerprints lists the row's columns that hold a hash under the key.
	fingerprints []string
}

// sealedColumns lists every column that can hold a sealed value. [Store.Reseal] refuses to commit if one
// is missing or has the wrong label, since it then finds a value that is still under the old key.
func sealedColumns() []sealedColumn {
	id := []string{"id"}
	teamID := []string{"team", "id"}
	tool := []string{"team", "integration", "name"}
	grant := []string{"team", "integration", "holder", "target"}
	return []sealedColumn{
		{table: "workspace", name: "key_check", key: id, kind: KeyCheckLabel},
		{table: "workspace", name: "fingerprint_keys", key: id, kind: FingerprintKeysLabel},
		{
			table: "secrets", name: "sealed", key: []string{"team", "name"},
			kind: "secret", label: []string{"team", "name", "bindings"}, relabel: withBindings,
		},
		{table: "integrations", name: "definition", key: teamID, kind: "definition", label: teamID},
		{table: "integrations", name: "overlays", key: teamID, kind: "overlays", label: teamID},
		{table: "integrations", name: "overlaps_if_freed", key: teamID, kind: "overlaps", label: id},
		{table: "tools", name: "body", key: tool, kind: toolLabel},
		{table: "tools", name: "outline", key: tool, kind: toolLabel},
		{table: "hooks", name: "sealed", key: teamID, kind: "hook", label: teamID},
		{table: "oauth_clients", name: "sealed", key: teamID, kind: "client", label: teamID},
		{
			table: "connections", name: "sealed", key: []string{"team", "holder", "integration"},
			kind: "grant", label: grant,
		},
		{table: "revocations", name: "sealed", key: id, kind: "grant", label: grant, relabel: withTeamKey},
		{
			table: "connection_attempts", name: "sealed", key: []string{"state"},
			kind: "attempt", label: []string{"state", "team", "integration", "person", "token"},
		},
		{
			table: "mcp_sessions", name: "sealed", key: []string{"run", "integration"},
			kind: "mcp session", label: []string{"run", "integration"}, fingerprints: []string{"account"},
		},
		{
			table: "allowances", name: "sealed", key: []string{"run", "tool"},
			kind: "allowance", label: []string{"run", "tool"},
		},
		{
			table: "calls", name: "sealed", key: id,
			kind: "call", label: id, fingerprints: []string{"digest", "asked_digest"},
		},
		{
			table: "call_parts", name: "sealed", key: []string{"call_id", "part", "piece"},
			kind: "call", label: []string{"call_id", "part", "CAST(piece AS TEXT) AS piece_text"},
		},
		{
			table: "call_progress", name: "sealed", key: []string{"call_id"},
			kind: progressLabel, label: []string{"call_id"},
		},
	}
}

// sealedTables names the tables that have a sealed column.
func sealedTables() []string {
	var tables []string
	for _, column := range sealedColumns() {
		tables = append(tables, column.table)
	}
	return slices.Compact(tables)
}

// withBindings takes the label of a secret, whose parts are its kind, team, name and bindings.
func withBindings(r Resealer, label []string) ([]string, error) {
	secret := &Secret{Secret: api.Secret{Name: label[2]}}
	err := api.Unmarshal([]byte(label[3]), &secret.Bindings)
	return r.SecretLabel(label[1], secret), err
}

// withTeamKey takes the label of a grant, whose team may have been archived since it was sealed.
func withTeamKey(_ Resealer, label []string) ([]string, error) {
	label[1] = api.TeamKey(label[1])
	return label, nil
}
