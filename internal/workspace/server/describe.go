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

// getDescription writes the OpenAPI description from the routes, so that the two cannot differ.
func (s *server) getDescription(context.Context, request) (object, error) {
	named := schemas{}
	paths := map[string]object{}
	for _, route := range s.routes() {
		method, address := route.methodAndPath()
		if paths[address] == nil {
			paths[address] = object{}
		}
		paths[address][strings.ToLower(method)] = named.operation(route)
	}
	return object{
		"openapi": "3.1.0",
		"info": object{
			"title":       "Spotlight",
			"version":     "1",
			"description": "A workspace: integrations, secrets, stations, calls and the people who decide them.",
		},
		"servers":  []object{{"url": "/"}},
		"security": []object{{"token": []string{}}},
		"paths":    paths,
		"components": object{
			"schemas":         named,
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
		},
	}, nil
}

// schemas collects the schemas of named types, by name.
type schemas map[string]object

func (s schemas) operation(r route) object {
	success := object{
		"description": http.StatusText(http.StatusOK),
		"content":     content("application/json", s.of(r.handler.out)),
	}
	if r.handler.stream != nil {
		success = object{
			"description": "A whole HTTP answer.",
			"content":     content(api.RelayedType, object{"type": "string"}),
		}
	}
	failure := object{
		"description": "A problem, with a stable code.",
		"content":     content("application/problem+json", s.of(reflect.TypeFor[api.Problem]())),
	}
	operation := object{
		"operationId": r.id,
		"summary":     r.summary,
		"description": "It needs " + r.access.needs() + ".",
		"parameters":  parameters(r),
		"responses":   object{"200": success, "default": failure},
	}
	if r.access.open {
		operation["security"] = []object{}
	}
	if r.handler.in != nil {
		operation["requestBody"] = object{"required": true, "content": content("application/json", s.of(r.handler.in))}
	}
	return operation
}

func content(mediaType string, schema object) object {
	return object{mediaType: object{"schema": schema}}
}

func parameters(r route) []object {
	list := []object{}
	add := func(in, name string) {
		list = append(list, object{
			"in":       in,
			"name":     name,
			"required": in == "path",
			"schema":   object{"type": "string"},
		})
	}
	for segment := range strings.SplitSeq(r.pattern, "/") {
		if strings.HasPrefix(segment, "{") {
			add("path", strings.Trim(segment, "{}"))
		}
	}
	for _, name := range r.query {
		add("query", name)
	}
	if !r.access.open {
		add("header", api.TeamHeader)
	}
	return list
}

// of returns the schema of a type's JSON. For a named struct it returns a reference, and adds the schema to s.
func (s schemas) of(t reflect.Type) object {
	kind := t.Kind()
	switch {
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
		// Other properties are allowed, since the server ignores them.
		s[name] = object{"type": "object", "properties": properties, "additionalProperties": true}
		s.addFields(properties, t)
	}
	return object{"$ref": "#/components/schemas/" + name}
}

func (s schemas) addFields(properties object, t reflect.Type) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "":
			s.addFields(properties, field.Type)
		case name != "" && name != "-":
			properties[name] = s.of(field.Type)
		}
	}
}
