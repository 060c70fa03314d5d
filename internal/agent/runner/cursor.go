package runner

import (
	"path/filepath"

	"github.com/spotlight-tools/spotlight/harness"
)

// configureCursor moves Cursor's folder. CURSOR_CONFIG_DIR does not move mcp.json, so the folder is also made a plugin.
func configureCursor(l *launch) error {
	userFolder := l.userFolder("CURSOR_CONFIG_DIR", ".cursor")
	userSettings := l.readUserJSON(filepath.Join(userFolder, "cli-config.json"), "authInfo", "model")
	l.setenv("CURSOR_CONFIG_DIR", l.state.pathOf("cursor"))
	if l.runsProgram("cursor-agent") {
		// The flag would approve the repository's own servers too.
		if !repositoryHasServers(l) {
			l.addFlags("--approve-mcps")
		}
		l.addFlags("--plugin-dir", l.state.pathOf("cursor"))
	}

	const writeState = `"Write(` + harness.StateFolder + `/**)"`
	settings, err := withListItem(l.rendered[harness.CursorConfig], "permissions", "deny", writeState)
	if err != nil {
		return err
	}
	if err := l.writeOverUserSettings(harness.CursorConfig, settings, userSettings); err != nil {
		return err
	}
	return l.state.write("cursor/.cursor-plugin/plugin.json", []byte(`{"name": "spotlight"}`+"\n"))
}

// repositoryHasServers reports whether the working directory, or a folder around it, lists MCP servers for Cursor.
func repositoryHasServers(l *launch) bool {
	for dir := l.dir; dir != l.home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".cursor", "mcp.json")) {
			return true
		}
	}
	return false
}
