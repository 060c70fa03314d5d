package runner

import (
	"path/filepath"

	"github.com/spotlight-tools/spotlight/harness"
)

// pointCursor also offers the folder as a plugin, since CURSOR_CONFIG_DIR does not move mcp.json.
func pointCursor(l *launch) error {
	theirs := l.usersJSON(filepath.Join(l.ownHome("CURSOR_CONFIG_DIR", ".cursor"), "cli-config.json"), "authInfo", "model")
	l.env = append(l.env, "CURSOR_CONFIG_DIR="+l.pathOf("cursor"))
	if l.starts("cursor-agent") {
		if !repositoryHasServers(l) { // the flag would approve those too
			l.addFlags("--approve-mcps")
		}
		l.addFlags("--plugin-dir", l.pathOf("cursor"))
	}
	if err := l.amend(harness.CursorConfig, theirs, "permissions", "deny", `"Write(`+stateFolder+`/**)"`); err != nil {
		return err
	}
	return l.put("cursor/.cursor-plugin/plugin.json", []byte(`{"name": "spotlight"}`+"\n"))
}

func repositoryHasServers(l *launch) bool {
	for dir := l.dir; dir != l.home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".cursor", "mcp.json")) {
			return true
		}
	}
	return false
}
