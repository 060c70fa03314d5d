package toolbox

import (
	"net/http"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestALongHeaderPushesOutNoOther(t *testing.T) {
	header := http.Header{"Link": {strings.Repeat("x", 5000)}, "X-Message-Id": {"m-17"}}
	content := headerContent(&integration.Answer{Header: header})
	testkit.Holds(t, content[0].Text, "x…\nX-Message-Id: m-17")
}
