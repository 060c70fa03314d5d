package provider

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// A fakeTerraform makes the requests that Terraform makes of a provider, in the same process.
// The tests in interop/ run the real program.
type fakeTerraform struct {
	t       *testing.T
	server  tfprotov6.ProviderServer
	schemas *tfprotov6.GetProviderSchemaResponse
	// shown holds the diagnostics since the last start, one on each line.
	shown     strings.Builder
	hasErrors bool
	stop      func() error
}

// An instance is one resource, with its state.
type instance struct {
	typeName string
	state    tftypes.Value
	private  []byte
}

// A change is a planned change to an instance.
type change struct {
	config, planned tftypes.Value
	replaces        bool
}

// newFakeTerraform starts a provider whose embedded workspace is new.
func newFakeTerraform(t *testing.T) *fakeTerraform {
	t.Setenv("SPOTLIGHT_HOME", t.TempDir()+"/workspace")
	for _, name := range []string{"SPOTLIGHT_URL", "SPOTLIGHT_TOKEN", "SPOTLIGHT_KEY"} {
		t.Setenv(name, "")
	}
	tf := &fakeTerraform{t: t, stop: func() error { return nil }}
	t.Cleanup(func() { testkit.Must(t, tf.stop()) })
	tf.restart()
	return tf
}

// restart starts and configures a new provider, as each of Terraform's commands does.
func (tf *fakeTerraform) restart() {
	ctx := tf.t.Context()
	testkit.Must(tf.t, tf.stop())
	p := newProvider("test")
	tf.stop = p.close
	tf.server = newProtocolServer(ctx, p)
	tf.shown.Reset()
	tf.hasErrors = false
	var err error
	tf.schemas, err = tf.server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	testkit.Must(tf.t, err)
	config := tf.encode(tf.schemas.Provider, tf.config(tf.schemas.Provider, `{}`))
	resp, err := tf.server.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{Config: config})
	testkit.Must(tf.t, err)
	tf.show(resp.Diagnostics)
}

func (tf *fakeTerraform) show(diagnostics []*tfprotov6.Diagnostic) {
	for _, d := range diagnostics {
		tf.shown.WriteString(d.Severity.String() + ": " + d.Summary + ": " + d.Detail + "\n")
		tf.hasErrors = tf.hasErrors || d.Severity == tfprotov6.DiagnosticSeverityError
	}
}

func (tf *fakeTerraform) mustHaveNoErrors() {
	tf.t.Helper()
	if tf.hasErrors {
		tf.t.Fatal(tf.shown.String())
	}
}

// config reads a configuration from JSON, in which "?" is a value that is not known until apply.
func (tf *fakeTerraform) config(schema *tfprotov6.Schema, json string) tftypes.Value {
	return convert(hcl(tf.t, json), schema.ValueType())
}

// convert gives a value the type that a schema asks for. Attributes that it lacks are null.
func convert(v tftypes.Value, to tftypes.Type) tftypes.Value {
	if v.Type() == nil {
		return tftypes.NewValue(to, nil)
	}
	convertItems := func(elementType tftypes.Type) tftypes.Value {
		converted := []tftypes.Value{}
		for _, item := range items(v) {
			converted = append(converted, convert(item, elementType))
		}
		return tftypes.NewValue(to, converted)
	}
	switch to := to.(type) {
	case tftypes.Object:
		converted := attributes{}
		for name, attributeType := range to.AttributeTypes {
			converted[name] = convert(members(v)[name], attributeType)
		}
		return tftypes.NewValue(to, converted)
	case tftypes.List:
		return convertItems(to.ElementType)
	case tftypes.Set:
		return convertItems(to.ElementType)
	}
	return v
}

func (tf *fakeTerraform) encode(schema *tfprotov6.Schema, v tftypes.Value) *tfprotov6.DynamicValue {
	encoded, err := tfprotov6.NewDynamicValue(schema.ValueType(), v)
	testkit.Must(tf.t, err)
	return &encoded
}

func (tf *fakeTerraform) decode(schema *tfprotov6.Schema, v *tfprotov6.DynamicValue) tftypes.Value {
	if v == nil {
		return tftypes.NewValue(schema.ValueType(), nil)
	}
	decoded, err := v.Unmarshal(schema.ValueType())
	testkit.Must(tf.t, err)
	return decoded
}

func (tf *fakeTerraform) newInstance(typeName string) *instance {
	return &instance{typeName: typeName, state: tf.decode(tf.schemas.ResourceSchemas[typeName], nil)}
}

// readData returns the attributes of a data source.
func (tf *fakeTerraform) readData(typeName, json string) attributes {
	schema := tf.schemas.DataSourceSchemas[typeName]
	resp, err := tf.server.ReadDataSource(tf.t.Context(), &tfprotov6.ReadDataSourceRequest{
		TypeName: typeName,
		Config:   tf.encode(schema, tf.config(schema, json)),
	})
	testkit.Must(tf.t, err)
	tf.show(resp.Diagnostics)
	return members(tf.decode(schema, resp.State))
}

// refresh brings an instance's state up to date.
func (tf *fakeTerraform) refresh(r *instance) {
	schema := tf.schemas.ResourceSchemas[r.typeName]
	resp, err := tf.server.ReadResource(tf.t.Context(), &tfprotov6.ReadResourceRequest{
		TypeName:     r.typeName,
		CurrentState: tf.encode(schema, r.state),
		Private:      r.private,
	})
	testkit.Must(tf.t, err)
	tf.show(resp.Diagnostics)
	r.private = resp.Private
	r.state = tf.decode(schema, resp.NewState)
}

// plan refreshes an instance, validates a configuration, and plans the change from one to the other.
func (tf *fakeTerraform) plan(r *instance, json string) change {
	ctx := tf.t.Context()
	if !r.state.IsNull() {
		tf.refresh(r)
	}
	schema := tf.schemas.ResourceSchemas[r.typeName]
	config := tf.config(schema, json)
	validated, err := tf.server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{
		TypeName:           r.typeName,
		Config:             tf.encode(schema, config),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	testkit.Must(tf.t, err)
	tf.show(validated.Diagnostics)
	if tf.hasErrors {
		return change{}
	}
	resp, err := tf.server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName:         r.typeName,
		Config:           tf.encode(schema, config),
		PriorState:       tf.encode(schema, r.state),
		ProposedNewState: tf.encode(schema, proposedState(schema, r.state, config)),
	})
	testkit.Must(tf.t, err)
	tf.show(resp.Diagnostics)
	planned := tf.decode(schema, resp.PlannedState)
	return change{config: config, planned: planned, replaces: len(resp.RequiresReplace) > 0}
}

// proposedState is the configuration, with the prior state's value for each computed attribute that it leaves out.
func proposedState(schema *tfprotov6.Schema, prior, config tftypes.Value) tftypes.Value {
	proposed := members(config)
	for _, attribute := range schema.Block.Attributes {
		if attribute.Computed && proposed[attribute.Name].IsNull() && !prior.IsNull() {
			proposed[attribute.Name] = members(prior)[attribute.Name]
		}
	}
	return tftypes.NewValue(config.Type(), proposed)
}

// apply makes a planned change. Like Terraform, it refuses a result that departs from what was known in the plan.
func (tf *fakeTerraform) apply(r *instance, c change) {
	tf.t.Helper()
	tf.mustHaveNoErrors()
	schema := tf.schemas.ResourceSchemas[r.typeName]
	resp, err := tf.server.ApplyResourceChange(tf.t.Context(), &tfprotov6.ApplyResourceChangeRequest{
		TypeName:       r.typeName,
		Config:         tf.encode(schema, c.config),
		PriorState:     tf.encode(schema, r.state),
		PlannedState:   tf.encode(schema, c.planned),
		PlannedPrivate: r.private,
	})
	testkit.Must(tf.t, err)
	r.private = resp.Private
	tf.show(resp.Diagnostics)
	r.state = tf.decode(schema, resp.NewState)
	for name, planned := range members(c.planned) {
		if got := members(r.state)[name]; !tf.hasErrors && planned.IsFullyKnown() && !planned.Equal(got) {
			tf.t.Errorf("%s was planned as %v, and applied as %v", name, planned, got)
		}
	}
}

// create plans and applies a new instance.
func (tf *fakeTerraform) create(typeName, json string) *instance {
	tf.t.Helper()
	r := tf.newInstance(typeName)
	tf.apply(r, tf.plan(r, json))
	tf.mustHaveNoErrors()
	return r
}

func (tf *fakeTerraform) destroy(r *instance) {
	tf.t.Helper()
	null := tf.newInstance(r.typeName).state
	tf.apply(r, change{config: null, planned: null})
	tf.mustHaveNoErrors()
}

// importInstance imports an id, and reads it.
func (tf *fakeTerraform) importInstance(typeName, id string) *instance {
	tf.t.Helper()
	request := &tfprotov6.ImportResourceStateRequest{TypeName: typeName, ID: id}
	resp, err := tf.server.ImportResourceState(tf.t.Context(), request)
	testkit.Must(tf.t, err)
	tf.show(resp.Diagnostics)
	tf.mustHaveNoErrors()
	state := tf.decode(tf.schemas.ResourceSchemas[typeName], resp.ImportedResources[0].State)
	r := &instance{typeName: typeName, state: state}
	tf.refresh(r)
	return r
}

// valueAt follows keys into a value.
func valueAt(v tftypes.Value, keys ...string) tftypes.Value {
	for _, key := range keys {
		v = members(v)[key]
	}
	return v
}

// keysOf returns a map's keys in order, with spaces between them.
func keysOf(v tftypes.Value) string {
	var keys []string
	for key := range members(v) {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return strings.Join(keys, " ")
}
