package approvaldefaults_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
)

func ExampleDecide() {
	free, private := approvaldefaults.Override{Free: true}, approvaldefaults.Override{Because: "It is private."}
	fmt.Printf("%q\n", approvaldefaults.Decide("Acme", approvaldefaults.MethodReads("GET")))
	fmt.Printf("%q\n", approvaldefaults.Decide("Acme", approvaldefaults.MethodReads("PURGE")))
	fmt.Printf("%q\n", approvaldefaults.Decide("Acme", false, free))
	fmt.Printf("%q\n", approvaldefaults.Decide("Acme", true, free, private))
	// Output:
	// ""
	// "It changes data in Acme."
	// ""
	// "It is private."
}

func TestOnlyFalseFrees(t *testing.T) {
	for text, waits := range map[string]bool{`false`: false, `true`: true, `null`: true, `{"because":"Why."}`: true} {
		var o approvaldefaults.Override
		if err := json.Unmarshal([]byte(text), &o); err != nil || (approvaldefaults.Decide("Acme", false, o) != "") != waits {
			t.Errorf("%s: %+v, %v", text, o, err)
		}
	}
	for _, text := range []string{`"false"`, `0`, `{}`, `{"because":" "}`} {
		if json.Unmarshal([]byte(text), new(approvaldefaults.Override)) == nil {
			t.Errorf("%s is taken", text)
		}
	}
}
