package provider

import (
	"bytes"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Neither the state nor the API holds a secret's value or a hash of it. The provider keeps the
// revision that it stored instead, and any other revision means that someone else has set the secret.
const (
	valueDrifted   = "value_drifted"
	storedRevision = "revision"
)

// keepRevision remembers a secret's revision as Terraform's own. An older server gives none.
func keepRevision(ctx context.Context, private privateState, secret *api.Secret) diag.Diagnostics {
	if secret.Revision == "" {
		return private.SetKey(ctx, storedRevision, nil)
	}
	return private.SetKey(ctx, storedRevision, api.Quote(secret.Revision))
}

// readValueDrift notes in the state whether a secret has been set since Terraform stored it.
// A secret that was imported, or stored by an earlier release, is taken as it is found.
func readValueDrift(ctx context.Context, secret *api.Secret, resp *resource.ReadResponse) {
	stored, diags := resp.Private.GetKey(ctx, storedRevision)
	resp.Diagnostics.Append(diags...)
	drifted := false
	if stored == nil || secret.Revision == "" {
		resp.Diagnostics.Append(keepRevision(ctx, resp.Private, secret)...)
	} else {
		drifted = !bytes.Equal(stored, api.Quote(secret.Revision))
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(valueDrifted), drifted)...)
}

// planValueDrift plans to store the configuration's value again, if the secret was set from elsewhere.
func planValueDrift(ctx context.Context, state tftypes.Value, resp *resource.ModifyPlanResponse) {
	before := members(state)
	drifted := isTrue(before[valueDrifted])
	// An earlier release's state lacks the attribute, and that alone is no reason to update.
	if !drifted && resp.Plan.Raw.Equal(state) {
		return
	}
	resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root(valueDrifted), false)...)
	if drifted {
		resp.Diagnostics.AddWarning("The secret "+oneLine(text(before["name"]))+" was set outside Terraform",
			`This apply replaces it with value_wo. To see who set it, run "spotlight changes".`)
	}
}
