package openapi_test

import (
	"fmt"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestALinkNamesTheSourceOfAnID(t *testing.T) {
	set := testkit.Generate(t, `
openapi: 3.1.0
paths:
  /today:
    get:
      operationId: today
      responses:
        "200":
          links:
            byID: {$ref: "#/components/links/Parcel"}
            byRef:
              operationRef: "#/paths/~1vans~1%7Bplate%7D/delete"
              parameters: {path.plate: $response.body#/van, depot: $request.query.depot}
            constant: {operationId: getParcel, parameters: {code: "7"}}
            unknown: {operationId: gone, parameters: {id: $response.body#/id}}
            elsewhere: {operationRef: "https://other.example/api#/paths/~1a/get", parameters: {id: $response.body#/id}}
            broken: {$ref: "#/nowhere"}
        "404":
          links: {failed: {operationId: getParcel, parameters: {code: $response.body#/code}}}
  /parcels: {get: {operationId: listParcels}}
  /parcels/{code}: {get: {operationId: getParcel}}
  /vans/{plate}: {delete: {operationId: scrapVan}}
components:
  links:
    Parcel: {operationId: getParcel, parameters: {code: $response.body#/next}}`)
	testkit.Equal(t, fmt.Sprint(set.Tool("today").Links), "[{GET /parcels/{code} [code]} {DELETE /vans/{plate} [plate]}]")
	index := toolspec.NewIndex(set.Tools)
	testkit.Equal(t, fmt.Sprint(index.IDSources(set.Tool("get-parcel"))), "[{code [today]}]")
	testkit.Equal(t, fmt.Sprint(index.IDSources(set.Tool("scrap-van"))), "[{plate [today]}]")
}
