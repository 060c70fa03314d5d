package integration_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

const misplacedFiles = `
servers: [{url: "https://acme.example"}]
components: {schemas: {Doc: {type: object, properties: {scan: {type: string, format: binary}, parts: {type: array, items: {$ref: "#/components/schemas/Doc"}}}}}}
paths:
  /beside:
    post:
      operationId: beside
      parameters: [{name: scan, in: query, schema: {type: string, format: binary}}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {title: {type: string}}}}}}
  /both:
    post:
      operationId: both
      parameters: [{name: scan, in: query, schema: {type: string, format: binary}}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {cover: {type: string, format: binary}}}}}}
  /mixed:
    post:
      operationId: mixed
      requestBody: {content: {application/json: {schema: {type: object, properties: {
        title: {type: string}, scan: {type: string, format: binary}, doc: {$ref: "#/components/schemas/Doc"}}}}}}`

func TestAFilesNameIsNotSentInItsPlace(t *testing.T) {
	set := Generate(t, misplacedFiles)
	for _, name := range []string{"beside", "mixed"} {
		_, err := integration.Prepare(set, name, []byte(`{"title":"a","scan":"@scan.txt"}`))
		Says(t, err, "scan", name+": {mediaType: multipart/form-data}")
		_, err = integration.Prepare(set, name, []byte(`{"title":"@ann","scan":"text"}`))
		Must(t, err)

		corrected := Generate(t, misplacedFiles, "tools: {adjust: {"+name+": {mediaType: multipart/form-data}}}")
		call, err := integration.Prepare(corrected, name, []byte(`{"title":"a","scan":{"filename":"s.txt","base64":"aGk="}}`))
		Must(t, err)
		Holds(t, call.Request.Body, `name="title"`, `name="scan"; filename="s.txt"`)

		asText := Generate(t, misplacedFiles, "tools: {adjust: {"+name+": {inputs: {scan: {schema: {type: string}}}}}}")
		_, err = integration.Prepare(asText, name, []byte(`{"scan":"@ann"}`))
		Must(t, err)
	}
	_, err := integration.Prepare(set, "mixed", []byte(`{"doc":{"parts":[{"scan":"@scan.txt"}]}}`))
	Says(t, err, "parts", "is described as a file")
}

func TestAFileInTheQueryJoinsAnUploadDescribedAsJSON(t *testing.T) {
	call, err := integration.Prepare(Generate(t, misplacedFiles), "both",
		[]byte(`{"scan":{"filename":"s.txt","base64":"aGk="},"cover":{"filename":"c.txt","base64":"aGk="}}`))
	Must(t, err)
	Holds(t, call.Request.Body, `name="scan"; filename="s.txt"`, `name="cover"; filename="c.txt"`)
}
