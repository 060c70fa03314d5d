package cli

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/reserved"
)

// sourceFlags are the flags of every command that reads a SOURCE.
type sourceFlags struct {
	integration, name, baseURL, kind      string
	include, exclude, allowHosts, headers []string
	overlays                              []string
	answers                               bool
	maxMiB, maxSetMiB                     int64
	limits                                integration.Limits
	// skipSavedSets lets --overlay pass over a saved tool set, which it would otherwise refuse.
	skipSavedSets bool
}

// kindNames lists the values of --kind.
func kindNames() []string {
	var names []string
	for _, kind := range integration.Kinds() {
		names = append(names, string(kind))
	}
	return names
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.integration, "integration", "", "the `ID` that starts each tool's id")
	flags.StringVar(&f.name, "name", "", "the `NAME` that people are shown")
	flags.StringVar(&f.baseURL, "base-url", "", "send calls to this `URL`")
	flags.StringVar(&f.kind, "kind", "", "the `KIND` of source: "+strings.Join(kindNames(), ", "))
	flags.StringArrayVar(&f.overlays, "overlay", nil, "change the description with this overlay `FILE` or URL")
	flags.StringArrayVar(&f.include, "include", nil, "keep only the tools that match `PATTERN`")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "leave out the tools that match `PATTERN`")
	flags.StringArrayVar(&f.allowHosts, "allow-host", nil, "let references and redirects reach a `HOST`")
	flags.StringArrayVar(&f.headers, "header", nil, "read a private source with a `HEADER`, or @file")
	flags.Int64Var(&f.maxMiB, "max-size", 256, "the largest description, in `MiB`")
	flags.Int64Var(&f.maxSetMiB, "max-set", 0, "the largest tool set, in `MiB` (default 128)")
	flags.IntVar(&f.limits.Depth, "max-depth", 500, "nest at most `N` levels")
	flags.IntVar(&f.limits.Files, "max-files", 10_000, "read at most `N` files")
	flags.IntVar(&f.limits.Redirects, "max-redirects", 5, "follow at most `N` redirects")
	flags.DurationVar(&f.limits.Fetch, "timeout", time.Minute, "the longest `TIME` for one URL")
	completeFrom(cmd, "kind", kindNames())
}

// options checks the flags, and turns them into the library's options.
func (f *sourceFlags) options() (integration.Options, error) {
	if f.kind != "" && !slices.Contains(kindNames(), f.kind) {
		known := strings.Join(kindNames(), ", ")
		return integration.Options{}, usageError("--kind must be one of %s, not %q", known, f.kind)
	}
	if f.maxMiB <= 0 || f.maxSetMiB < 0 || f.limits.Depth <= 0 || f.limits.Files <= 0 || f.limits.Fetch <= 0 {
		err := usageError("--max-size, --max-set, --max-depth, --max-files and --timeout must be above 0")
		return integration.Options{}, err
	}
	header, err := parseHeaders(f.headers)
	if err != nil {
		return integration.Options{}, err
	}
	limits := f.limits
	limits.Set = fromMiB(f.maxSetMiB)
	limits.Bytes = f.maxBytes()
	if limits.Redirects == 0 {
		// To the library, 0 means the default and -1 means none.
		limits.Redirects = -1
	}
	return integration.Options{
		TrustHosts:           slices.Clone(f.allowHosts),
		ProxyFromEnvironment: true,
		Header:               header,
		Answers:              f.answers,
		Limits:               limits,
		CheckID:              reserved.CheckID,
	}, nil
}

func (f *sourceFlags) maxBytes() int64 { return fromMiB(f.maxMiB) }

// fromMiB converts a size to bytes. It stops at 1 TiB, so that the result cannot overflow.
func fromMiB(size int64) int64 { return min(size, 1<<20) << 20 }

// parseHeaders reads --header. Its errors never quote a value.
func parseHeaders(flags []string) (http.Header, error) {
	header := http.Header{}
	for _, flag := range flags {
		lines := []string{flag}
		if name, fromFile := strings.CutPrefix(flag, "@"); fromFile {
			text, err := readText(name)
			if err != nil {
				return nil, fmt.Errorf("--header: %w", err)
			}
			isBlank := func(line string) bool { return strings.TrimSpace(line) == "" }
			lines = slices.DeleteFunc(strings.Split(text, "\n"), isBlank)
		}
		for _, line := range lines {
			name, value, ok := strings.Cut(strings.TrimSpace(line), ":")
			value = strings.TrimSpace(value)
			if !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return nil, usageError("--header takes 'Name: value', or @FILE with one such header on each line")
			}
			header.Add(name, value)
		}
	}
	return header, nil
}

// readText reads a file that a person saved, in UTF-8 or, after a byte order mark, UTF-16.
func readText(name string) (string, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return "", err
	}
	return decodeText(data)
}

func decodeText(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	return string(data), err
}
