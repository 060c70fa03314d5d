package schema

import "slices"

// A patchKey names the merge patch of a shared schema.
type patchKey struct{ def *Def }

// MergePatch returns the schema of a JSON merge patch to a value of s. No property is required at any
// depth, and null removes one. A list is replaced whole, so its items stay as they are.
func (r *Reader) MergePatch(s *Schema) *Schema {
	r.meter().used.Add(schemaBytes)
	patch := *s
	if s.Ref != nil {
		patch.Ref = r.patchDef(s.Ref)
		return &patch
	}
	patch.Required = nil
	patch.Keywords = slices.DeleteFunc(slices.Clone(s.Keywords), func(k Keyword) bool {
		return k.Name == "default" || k.Name == "minProperties" // What is left out stays as it is.
	})
	patch.Properties = slices.Clone(s.Properties)
	for i, p := range s.Properties {
		patch.Properties[i].Schema = r.removable(p.Schema)
	}
	if s.Additional != nil {
		patch.Additional = r.removable(s.Additional)
	}
	patch.AnyOf = r.mergePatches(s.AnyOf)
	if s.extra != nil {
		patch.extra = new(*s.extra)
		patch.extra.allOf = r.mergePatches(s.extra.allOf)
		patch.extra.patterns = slices.Clone(s.extra.patterns)
		for i, p := range s.extra.patterns {
			patch.extra.patterns[i].Schema = r.removable(p.Schema)
		}
		if s.Types&Array == 0 {
			patch.extra.rules = nil // They speak of the value that results.
		}
	}
	return &patch
}

func (r *Reader) removable(s *Schema) *Schema {
	patch := r.MergePatch(s)
	patch.Nullable = true
	return patch
}

func (r *Reader) mergePatches(list []*Schema) []*Schema {
	patches := slices.Clone(list)
	for i, s := range list {
		patches[i] = r.MergePatch(s)
	}
	return patches
}

// patchDef can ask for d's body while it builds, since that body never waits for a patch.
func (r *Reader) patchDef(d *Def) *Def {
	key := patchKey{def: d}
	patch, ok := r.defs.Load(key)
	if !ok {
		patch, _ = r.defs.LoadOrStore(key, NewDef(d.name+"Patch", func() *Schema { return r.MergePatch(d.Body()) }))
	}
	return patch.(*Def)
}
