package provider

import (
	"cmp"
	"errors"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// The attributes of an integration that say how long its calls may take and what they may reach.
const (
	callTimeout  = "call_timeout"
	maxAnswer    = "max_answer_mib"
	maxRedirects = "max_redirects"
	allowHosts   = "allow_hosts"
	allowedHosts = "hosts"
)

// largestAnswerMiB is as high as the command lets the limit go.
const largestAnswerMiB = 512

func callsSchema() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		callTimeout: optionalText("The longest time for one call, such as `\"5m\"`. The default is 60 seconds."),
		maxAnswer: schema.Int64Attribute{
			Optional:            true,
			MarkdownDescription: "The largest answer to a call, in MiB, from 1 to 512. The default is 16.",
		},
		maxRedirects: schema.Int64Attribute{
			Optional:            true,
			MarkdownDescription: "The most redirects that one request follows, which may be 0. The default is 5.",
		},
		allowHosts: schema.SetAttribute{
			Optional:    true,
			ElementType: types.StringType,
			MarkdownDescription: "Hosts that its references, redirects and calls may reach even if they are private, " +
				"each `name`, `name:port` or `*.domain`. A server has its own list instead.",
		},
		allowedHosts: schema.ListAttribute{
			Computed:    true,
			ElementType: types.StringType,
			MarkdownDescription: "All the hosts that are allowed for it: those that the definition names, " +
				"and those in its own and the provider's `allow_hosts`.",
		},
	}
}

func validateCalls(config attributes, diags *diag.Diagnostics) {
	checkText(diags, config, callTimeout, func(given string) error {
		if timeout, err := time.ParseDuration(given); err != nil || timeout < time.Millisecond {
			return errors.New(`must be a time above 0 with its unit, such as "90s" or "5m"`)
		}
		return nil
	})
	if size := wholeNumber(config[maxAnswer]); isGiven(config[maxAnswer]) && (size < 1 || size > largestAnswerMiB) {
		diags.AddAttributeError(path.Root(maxAnswer), "Invalid "+maxAnswer, "It must be from 1 to 512.")
	}
	if wholeNumber(config[maxRedirects]) < 0 {
		diags.AddAttributeError(path.Root(maxRedirects), "Invalid "+maxRedirects, "It must be 0 or more.")
	}
	for _, host := range knownTexts(config[allowHosts]) {
		if host == "" || strings.ContainsAny(host, "/@? ") {
			diags.AddAttributeError(path.Root(allowHosts), "Invalid host",
				"Each is name, name:port or *.domain, without a scheme or a path.")
		}
	}
}

// wholeNumber returns a number, or 0 for anything else.
func wholeNumber(v tftypes.Value) int64 {
	var number big.Float
	if !isGiven(v) || v.As(&number) != nil {
		return 0
	}
	whole, _ := number.Int64()
	return whole
}

// limitsOf returns the limits that an integration's attributes give. One that is null or unknown is zero.
func limitsOf(given attributes) api.Limits {
	timeout, _ := time.ParseDuration(text(given[callTimeout])) // validateCalls has reported any error
	limits := api.Limits{CallMS: timeout.Milliseconds(), Answer: wholeNumber(given[maxAnswer]) << 20}
	if isGiven(given[maxRedirects]) {
		// To the library, 0 means the default and -1 means none.
		limits.Redirects = cmp.Or(int(wholeNumber(given[maxRedirects])), -1)
	}
	return limits
}

// refreshLimits puts the stored limits in the state, where they mean something else than the state's own spelling.
func refreshLimits(state attributes, stored api.Limits) {
	ours := limitsOf(state).NonDefault()
	stored = stored.NonDefault()
	standard := api.LimitsOf(integration.DefaultLimits())
	if stored.CallMS != ours.CallMS {
		timeout := time.Duration(cmp.Or(stored.CallMS, standard.CallMS)) * time.Millisecond
		state[callTimeout] = stringValue(timeout.String())
	}
	if stored.Answer != ours.Answer {
		state[maxAnswer] = tftypes.NewValue(tftypes.Number, cmp.Or(stored.Answer, standard.Answer)>>20)
	}
	if stored.Redirects != ours.Redirects {
		state[maxRedirects] = tftypes.NewValue(tftypes.Number, max(0, cmp.Or(stored.Redirects, standard.Redirects)))
	}
}

func hostsValue(hosts []string) tftypes.Value {
	list := make([]tftypes.Value, len(hosts))
	for i, host := range hosts {
		list[i] = stringValue(oneLine(host))
	}
	return tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, list)
}

// breakRemarks says what a change to an integration breaks. They never fail a strict plan:
// the same plan may mend the stations, and a change of account has a warning of its own.
func breakRemarks(id string, breaks api.Breaks) (remarks []remark) {
	add := func(summary string, lines []string, advice string) {
		for i := range lines {
			lines[i] = "- " + oneLine(lines[i])
		}
		if len(lines) > 0 {
			detail := strings.Join(lines, "\n") + "\n\n" + advice
			remarks = append(remarks, remark{summary: summary, detail: detail, informs: true})
		}
	}
	var stranded []string
	for _, s := range breaks.Stranded {
		stranded = append(stranded, s.Tool+", at "+strings.Join(s.Stations, ", "))
	}
	add("Stations lose tools of "+id, stranded, "Their agents can no longer call these.")
	add("Accounts at "+id+" are disconnected", breaks.Accounts(),
		`Calls that use them fail until each holder runs "spotlight connect `+id+`".`)
	add("Limits of "+id+" go back to their defaults", breaks.Limits.Flags(),
		"These were set before, and are shown as the flags of spotlight apply.")
	add("Hosts are no longer allowed for "+id, slices.Clone(breaks.Hosts), "To keep one, add it to allow_hosts.")
	return remarks
}
