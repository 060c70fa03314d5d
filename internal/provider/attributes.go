package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// identifyingAttribute returns a required attribute that says which thing a resource is.
func identifyingAttribute(doc string) schema.StringAttribute {
	return schema.StringAttribute{
		Required:            true,
		MarkdownDescription: doc + " Changing it replaces the resource.",
		PlanModifiers:       []planmodifier.String{stringplanmodifier.RequiresReplace()},
	}
}

func teamIDAttribute() schema.StringAttribute {
	return identifyingAttribute("The `id` of a `spotlight_team`.")
}

func keyAttribute() schema.StringAttribute {
	return identifyingAttribute("Lowercase letters, digits, dashes and underscores.")
}

func idAttribute(doc string) schema.StringAttribute {
	return schema.StringAttribute{
		Computed:            true,
		MarkdownDescription: doc,
		PlanModifiers:       []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
}

func optionalText(doc string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: doc}
}

func requiredText(doc string) schema.StringAttribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: doc}
}

func computedText(doc string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: doc}
}

// checkText adds an error if the named attribute is known and not null, and check refuses it.
func checkText(diags *diag.Diagnostics, config attributes, name string, check func(string) error) {
	if !isGiven(config[name]) {
		return
	}
	if err := check(text(config[name])); err != nil {
		diags.AddAttributeError(path.Root(name), "Invalid "+name, oneLine(name+": "+err.Error()))
	}
}

// refreshedText returns the workspace's text for an optional attribute.
// Empty text is null, unless the state spells it as an empty string.
func refreshedText(stored string, state types.String) types.String {
	switch stored {
	case state.ValueString():
		return state
	case "":
		return types.StringNull()
	}
	return types.StringValue(stored)
}
