package server

import (
	"context"
	"encoding/json"
	"net/http"
	"path"
	"reflect"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// An object is part of the API's description.
type object = map[string]any

// description writes the OpenAPI description from the routes, so that the two cannot differ.
func (s *server) description(context.Context, request) (object, error) {
	schemas, paths := schemas{}, map[string]object{}
	for _, route := range s.routes() {
		method, address := route.split()
		if paths[address] == nil {
			paths[address] = object{}
		}
		paths[address][strings.ToLower(method)] = schemas.operation(route)
	}
	return object{
		"openapi":  "3.1.0",
		"info":     object{"title": "Spotlight", "version": "1", "description": "A workspace: integrations, secrets, stations, calls and the people who decide them."},
		"servers":  []object{{"url": "/"}},
		"security": []object{{"token": []string{}}},
		"paths":    paths,
		"components": object{
			"schemas": schemas, "securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
		},
	}, nil
}

// schemas holds those of named types.
type schemas map[string]object

func (s schemas) operation(r route) object {
	content := func(mediaType string, schema object) object { return object{mediaType: object{"schema": schema}} }
	op := object{"operationId": r.id, "summary": r.summary, "description": "It needs " + r.needs() + ".", "responses": object{
		"200":     object{"description": http.StatusText(http.StatusOK), "content": content("application/json", s.of(r.out))},
		"default": object{"description": "A problem, with a stable code.", "content": content("application/problem+json", s.of(reflect.TypeFor[api.Problem]()))},
	}}
	if r.stream != nil {
		op["responses"].(object)["200"] = object{"description": "A whole HTTP answer.", "content": content(api.RelayedType, object{"type": "string"})}
	}
	parameters := []object{}
	add := func(in, name string) {
		parameters = append(parameters, object{"in": in, "name": name, "required": in == "path", "schema": object{"type": "string"}})
	}
	for segment := range strings.SplitSeq(r.pattern, "/") {
		if strings.HasPrefix(segment, "{") {
			add("path", strings.Trim(segment, "{}"))
		}
	}
	for name := range strings.FieldsSeq(r.query) {
		add("query", name)
	}
	if r.open {
		op["security"] = []object{}
	} else {
		add("header", api.TeamHeader)
	}
	if op["parameters"] = parameters; r.in != nil {
		op["requestBody"] = object{"required": true, "content": content("application/json", s.of(r.in))}
	}
	return op
}

func (s schemas) of(t reflect.Type) object {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case kind == reflect.Pointer:
		return s.of(t.Elem())
	case kind == reflect.Interface || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()):
		return object{}
	case kind == reflect.String:
		return object{"type": "string"}
	case kind == reflect.Bool:
		return object{"type": "boolean"}
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return object{"type": "string", "contentEncoding": "base64"}
	case kind == reflect.Slice:
		return object{"type": "array", "items": s.of(t.Elem())}
	case kind == reflect.Map:
		return object{"type": "object", "additionalProperties": s.of(t.Elem())}
	case kind != reflect.Struct:
		return object{"type": "integer"}
	case t.Name() == "":
		return object{"type": "object"}
	}
	name := strings.TrimPrefix(path.Base(t.PkgPath())+"."+t.Name(), "api.")
	if s[name] == nil {
		properties := object{}
		s[name] = object{"type": "object", "properties": properties, "additionalProperties": true} // others are ignored
		s.addFields(properties, t)
	}
	return object{"$ref": "#/components/schemas/" + name}
}

func (s schemas) addFields(properties object, t reflect.Type) {
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous && name == "":
			s.addFields(properties, field.Type)
		case name != "" && name != "-":
			properties[name] = s.of(field.Type)
		}
	}
}
