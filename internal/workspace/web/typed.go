package web

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// checkJSON says what is wrong with a field's text if it is not one JSON value, in the words of the input's type.
func (f *field) checkJSON() error {
	var value jsontext.Value
	err := json.Unmarshal([]byte(f.Value), &value)
	if err == nil {
		return nil
	}
	syntax, _ := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case strings.TrimSpace(f.Value) == "" && f.Given && !f.Required:
		return errors.New(`it is empty: type a value, or tick "Leave out"`)
	case f.takesOnly("integer"):
		return errors.New("write an integer with digits alone, such as 1000: no comma, space, unit or leading zero")
	case f.takesOnly("integer", "number"):
		return errors.New("write a number with a point for decimals, such as 1000 or 0.5: " +
			"no comma, space, unit or leading zero")
	case syntax == nil || errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("it is not complete: write it as JSON, such as %s", f.Example())
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("the key %q is there twice, %s: keep one of them",
			syntax.JSONPointer.LastToken(), placeIn(f.Value, syntax.ByteOffset))
	}
	return fmt.Errorf("it cannot be read %s: write it as JSON, such as %s",
		placeIn(f.Value, syntax.ByteOffset), f.Example())
}

// takesOnly reports whether the input has types, and none but these and null.
func (f *field) takesOnly(types ...string) bool {
	isOther := func(t string) bool { return t != "null" && !slices.Contains(types, t) }
	return len(f.Types) > 0 && !slices.ContainsFunc(f.Types, isOther)
}

func placeIn(text string, offset int64) string {
	lines := strings.Split(text[:min(int(offset), len(text))], "\n")
	return fmt.Sprintf("at line %d, column %d", len(lines), len([]rune(lines[len(lines)-1]))+1)
}
