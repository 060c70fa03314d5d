package runner

import (
	"encoding/json"
	"path/filepath"

	"github.com/spotlight-tools/spotlight/harness"
)

// pointCursor also offers the folder as a plugin, since CURSOR_CONFIG_DIR does not move mcp.json.
func pointCursor(l *launch) error {
	config := usersOwn[object](l, filepath.Join(l.ownHome("CURSOR_CONFIG_DIR", ".cursor"), "cli-config.json"), json.Unmarshal, "authInfo", "model")
	l.env = append(l.env, "CURSOR_CONFIG_DIR="+l.pathOf("cursor"))
	if l.starts("cursor-agent") {
		if !repositoryHasServers(l) { // the flag would approve those too
			l.addFlags("--approve-mcps")
		}
		l.addFlags("--plugin-dir", l.pathOf("cursor"))
	}
	err := json.Unmarshal(l.files[harness.CursorConfig], &config)
	if err == nil {
		err = config.add("permissions", "deny", `"Write(`+stateFolder+`/**)"`)
	}
	if err == nil {
		err = l.lend(harness.CursorConfig, config, indentedJSON)
	}
	if err != nil {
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
