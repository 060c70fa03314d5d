package document_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

func TestJSONIsCompactOnlyIfItWouldBeWrittenAlike(t *testing.T) {
	for _, text := range []string{
		`{}`, `[]`, `null`, `"a"`, `{"a":[1,true,false,null,{},[],[[]]],"b":{"c":"é"}}`, `{"a\n":"\"\u0001"}`,
		`{ }`, ` {}`, "{}\n", `{"a": 1}`, `[[ ]]`, `[null ]`, `{"a":"\u0041"}`, `{"\/":1}`, `["\u001F"]`,
	} {
		value, err := document.ParseValue("value", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got := value.Document().IsCompact(); got != (value.JSON() == text) {
			t.Errorf("%s is compact: %t", text, got)
		}
	}
}
