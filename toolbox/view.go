package toolbox

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spotlight-tools/spotlight/integration"
)

// View is what a model wants of an answer. Its JSON is that of the inputs by which the model says so.
type View struct {
	// Fields chooses among those of a JSON answer, as [integration.Answer.Select] does. Without any, the tool's
	// default holds.
	Fields []string `json:"fields"`
	// ReadFrom is where to go on in an answer that was cut.
	ReadFrom string `json:"read_from"`
	// Pages is how many pages of a read to fetch. A host that has calls sent elsewhere passes it to
	// [integration.Answer.Follow].
	Pages PageCount `json:"pages"`
}

// PageCount is a number of pages. It reads 5.0 as 5, since JSON Schema takes that for an integer.
type PageCount int

// UnmarshalJSON reads a number that has been checked.
func (n *PageCount) UnmarshalJSON(text []byte) error {
	count, err := strconv.ParseFloat(string(text), 64)
	*n = PageCount(count)
	return err
}

// viewInputs returns the inputs of call and wait that make a [View].
func viewInputs() []input {
	return []input{
		{name: "fields", schema: `{"type":"array","items":{"type":"string","minLength":1},"maxItems":200,` +
			`"description":"Keep only these fields of a JSON answer. ` +
			`A dot leads into an object, or into each item of a list: data.id. -name leaves one out."}`},
		{name: "read_from", schema: `{"type":"string","description":"Where to go on in an answer that was cut."}`},
	}
}

// pagesInput returns the one that only call has.
func pagesInput() input {
	return input{name: "pages", schema: `{"type":"integer","minimum":1,"maximum":` + strconv.Itoa(integration.MaxPages) +
		`,"description":"Fetch up to this many pages of a list, as one answer."}`}
}

// listedViewInputs returns those that each listed tool gains. A model reads them once for each tool, so they are short.
func listedViewInputs() []input {
	return []input{{name: "fields", schema: `{"type":"array","items":{"type":"string"},` +
		`"description":"Keep only these fields of the answer, such as data.id."}`}}
}

// checkView refuses a view before its call is sent.
func (r *Request) checkView() error {
	err := integration.CheckFields(r.View.Fields)
	if err == nil && r.Entry != nil {
		err = integration.CheckPages(r.Entry.Tool, int(r.View.Pages))
	}
	if err == nil && r.Entry != nil && r.View.ReadFrom != "" && !r.Entry.Tool.ReadOnly {
		err = errors.New("read_from would make this call again, and it may change data; " +
			"read on in the way that the cut answer said")
	}
	if err != nil {
		return fmt.Errorf("nothing was sent: %w", err)
	}
	return nil
}

// fields returns those to pick from the answer. isDefault says that the model did not choose them.
func (r *Request) fields() (fields []string, isDefault bool) {
	if len(r.View.Fields) > 0 || r.Entry == nil {
		return r.View.Fields, false
	}
	return r.Entry.Tool.Fields, len(r.Entry.Tool.Fields) > 0
}

// howToRead returns the words that tell a model how to get the part of an answer which starts at a place.
// Only a read is made again for that. Any other answer is kept, by the host or else by the box.
func (r *Request) howToRead(answer *integration.Answer, place string) string {
	sameFields := ""
	if len(r.View.Fields) > 0 {
		sameFields = ", the same fields"
	}
	if r.CallID != "" {
		return fmt.Sprintf("use wait with the id %q%s and read_from %q, which sends nothing again",
			r.CallID, sameFields, place)
	}
	tool := nameOf(r.Entry.Tool.ID)
	if r.keptAs == "" && r.Entry.Tool.ReadOnly && !r.waited {
		return fmt.Sprintf("use call with the tool %q, the same arguments and read_from %q", tool, place)
	}
	if r.keptAs == "" {
		r.keptAs = r.box.kept.add(r.Entry.Tool.ID, answer)
	}
	return fmt.Sprintf("use call with the tool %q%s and read_from %q, which sends nothing again",
		tool, sameFields, r.keptAs+place)
}
