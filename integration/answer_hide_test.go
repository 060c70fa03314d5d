package integration_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/generate/trim"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestAValueIsHiddenWhereItsNameIsApart(t *testing.T) {
	t.Parallel()
	var manyNames string
	for i := range 200 {
		manyNames += fmt.Sprintf(`"name%d":"user%[1]d.email",`, i)
	}
	// SECRET is a value that must be hidden, and all else must stay unless want says otherwise.
	for name, c := range map[string]struct{ body, want string }{
		"columns and rows":    {body: `{"columns":["id","Email"],"rows":[[1,SECRET],[2,SECRET]]}`},
		"rows first":          {body: `{"data":[[SECRET,1]],"meta":[{"name":"u.email"},{"name":"id"}]}`},
		"keys of any name":    {body: `{"h":["id","email"],"r":[[1,SECRET]]}`},
		"one row":             {body: `{"keys":["id","email"],"values":[1,SECRET]}`},
		"a series":            {body: `{"results":[{"series":[{"columns":["time","email"],"values":[[1,SECRET],[2,SECRET]]}]}]}`},
		"a schema":            {body: `{"schema":{"fields":[{"name":"id"},{"name":"email"}]},"rows":[{"f":[{"v":"1"},SECRET]}]}`},
		"a record in a cell":  {body: `{"schema":{"fields":[{"name":"card","fields":[{"name":"number"}]}]},"rows":[{"f":[SECRET]}]}`},
		"an object in a cell": {body: `{"columns":["card","number"],"rows":[[{"number":SECRET,"n":1},2]]}`},
		"both further in":     {body: `{"manifest":{"schema":{"columns":[{"name":"email"}]}},"result":{"data_array":[[SECRET]]}}`},
		"two tables":          {body: `{"a":{"columns":["email"],"rows":[[SECRET]]},"b":{"columns":["id"],"rows":[[1]]}}`},
		"a header row":        {body: `{"majorDimension":"ROWS","values":[["Staff"],[],["email","id"],[SECRET,1],[SECRET]]}`},
		"a bare table":        {body: `[["id","email","age"],[1,SECRET,3]]`},
		"a header column":     {body: `{"majorDimension":"COLUMNS","values":[["id",1,2],["email",SECRET,SECRET]]}`},
		"lists as pairs":      {body: `[["id",1],["email",SECRET],["age",3]]`},
		"rows as pairs":       {body: `{"columns":["key","value"],"rows":[["id",1],["email",SECRET]]}`},
		"pairs":               {body: `{"a":[{"Name":"email","Value":SECRET},{"Name":"id","Value":"email"}]}`},
		"a typed pair":        {body: `[{"field":{"name":"email"},"valueType":"text","stringValue":SECRET}]`},
		"a change":            {body: `[{"op":"add","path":"/user/email","value":SECRET},{"field":"email","old":SECRET}]`},
		"pairs in an object":  {body: `{"card":{"a":[{"key":"number","value":SECRET}]},"b":[{"key":"number","value":1}]}`},
		"rows of another width": {
			body: `{"columns":["id","email"],"rows":[[0,1,SECRET]],"total":1}`,
			want: `{"columns":["id","email"],"rows":"` + trim.Withheld + `","total":1}`,
		},
		"a data frame": {
			body: `{"schema":{"fields":[{"name":"email"},{"name":"id"}]},"data":{"values":[[SECRET,SECRET],[1,2]]}}`,
			want: `{"schema":{"fields":[{"name":"email"},{"name":"id"}]},"data":{"values":"` + trim.Withheld + `"}}`,
		},
		"a pair with very many names": {
			body: `{` + manyNames + `"value":SECRET}`,
			want: `{` + manyNames + `"value":"` + trim.Withheld + `"}`,
		},
		"a pair that lies very deep": {
			body: strings.Repeat(`{"a":`, 101) + `["email",SECRET]` + strings.Repeat("}", 101),
			want: strings.Repeat(`{"a":`, 101) + `"` + trim.Withheld + `"` + strings.Repeat("}", 101),
		},
		"a later header": {body: `[["email","a","b"],[SECRET,1,2,"email"],[SECRET,3,4,SECRET]]`},
		"in a string":    {body: `{"a":"[[\"id\",\"email\"],[1,4242]]"}`, want: `{"a":"[[\"id\",\"email\"],[1,\"[hidden]\"]]"}`},

		"what is required":   {body: "{\n \"required\": [\"email\", \"id\"], \"shape\": [[1, 2]]\n}"},
		"a refusal":          {body: `{"fields":["email"],"errors":[{"field":"email","code":"taken","loc":["body","email"]}]}`},
		"chosen fields":      {body: `{"fields":["id","email"],"data":[{"id":1,"tags":["a","b"]},{"id":2,"tags":[]}]}`},
		"records with lists": {body: `[{"id":1,"values":["email","post"]},{"id":2,"values":["a","b"]}]`},
		"a form":             {body: `{"fields":[{"name":"email","type":"text"}],"area":{"coordinates":[[1,2],[3,4]]}}`},
		"an order":           {body: `{"sort":[["email","asc"],["id","desc"]],"scopes":["openid","email"],"values":[1,2]}`},
		"the word in a row":  {body: `{"columns":["id","channel"],"rows":[[1,"email"],[2,"phone"]]}`},
		"the word first":     {body: `{"columns":["channel","count"],"rows":[["email",1],["phone",2]]}`},
		"the word in a sheet": {
			body: `{"majorDimension":"ROWS","values":[["id","channel"],["1","email"],["2","email"],["3","phone"]]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, text(strings.ReplaceAll(c.body, "SECRET", `"4242"`)))
			set := listAt(t, server, "/items", "q", "tools: {adjust: {list: {hide: [email, card.number]}}}")
			answer, err := approved(t, set, "list", "", trusting(server))
			Must(t, err)
			Equal(t, string(answer.Body), cmp.Or(c.want, strings.ReplaceAll(c.body, "SECRET", `"[hidden]"`)))
		})
	}
}

func TestACallCannotAskByAHiddenField(t *testing.T) {
	t.Parallel()
	var parameters string
	for name := range strings.FieldsSeq("select $filter $expand sort ordering created_by q email email__gt email_verified note") {
		parameters += fmt.Sprintf("{name: %s, in: query, schema: {type: string}}, ", name)
	}
	const body = `requestBody: {content: {application/json: {schema: {type: object,
    properties: {email: {}, fields: {}, order: {}, filter: {}, sorts: {}, query: {}}}}}}`
	set := Generate(t, `paths:
  /users: {get: {operationId: list, parameters: [`+parameters+`]},
    post: {operationId: write, parameters: [{name: select, in: query, schema: {type: string}}], `+body+`}}
  /cards: {get: {operationId: cards, parameters: [`+parameters+`]}}
  /find: {get: {operationId: find, parameters: [{name: email, in: query, required: true, schema: {type: string}}]}}`,
		"baseUrl: https://api.test", `tools: {adjust: {"*": {hide: [email, phoneNumber, card.number]}}}`)
	for _, call := range []string{
		`list {"select":"id,x:email"}`, `list {"sort":"-Email"}`, `list {"sort":"PHONE_NUMBER_ASC"}`,
		`list {"ordering":"owner__email"}`, `list {"filter":"email eq 'a'"}`, `list {"filter":"startswith(by/email,'a')"}`,
		`list {"filter":"a eq 'it' and 'b' lt email and c eq 'd'"}`, `list {"expand":"boss($orderby=email)"}`,
		`list {"q":"email:a*"}`, `list {"q":"ann in:email"}`, `list {"q":"email like 'a%'"}`,
		`list {"q":"SELECT lower(email) FROM users"}`, `list {"email":"a"}`, `list {"email__gt":"a"}`,
		`list {"sort":"@email"}`,
		`list {"sort":"card.number"}`, `cards {"sort":"number"}`, `write {"select":"x:email"}`,
		`write {"filter":{"and":[{"email":{"gt":"a"}}]}}`, `write {"sorts":[{"property":"email"}]}`,
		`write {"filter":{"propertyName":"email","value":"a"}}`, `write {"query":{"prefix":{"email.raw":"a"}}}`,
	} {
		tool, inputs, _ := strings.Cut(call, " ")
		t.Run(call, func(t *testing.T) {
			_, err := integration.Prepare(set, tool, []byte(inputs))
			Says(t, err, "which the definition hides")
		})
	}
	for _, call := range []string{
		`list {"q":"email"}`, `list {"q":"email in spam (email is late)"}`, `list {"q":"label:email"}`,
		`list {"created_by":"ann@email.com"}`, `list {"filter":"owner eq ann@email.com"}`,
		`list {"filter":"email"}`, `list {"filter":"kind eq 'email'"}`, `list {"filter":"kind=\"by email\""}`,
		`list {"filter":"subject eq 'a subject that is much longer than most and ends in email'"}`,
		`list {"sort":"email_verified,emails,work_email,number"}`, `list {"email_verified":"true","note":"email: a"}`,
		`find {"email":"a"}`, `write {"email":"a","fields":{"email":"a"},"order":{"email":"a"}}`,
		`write {"filter":{"kind":{"eq":"email"}}}`, `write {"query":"UPDATE users SET email = 'a'"}`,
	} {
		tool, inputs, _ := strings.Cut(call, " ")
		t.Run(call, func(t *testing.T) {
			_, err := integration.Prepare(set, tool, []byte(inputs))
			Must(t, err)
		})
	}
}

func TestAnInputThatOnlyResemblesAUseOfAHiddenFieldIsSent(t *testing.T) {
	t.Parallel()
	for name, refused := range map[string]bool{
		"page-token": false, "X-Auth-Token": false, "page[number]": false, "page.number": false,
		"token-gt": true, "api-key": true, "filter[number]": true,
	} {
		set := Generate(t, `paths: {/a: {get: {operationId: list, parameters: [{name: "`+name+`", in: query}]}}}`,
			"baseUrl: https://api.test", `tools: {adjust: {list: {hide: [token, number, api-key]}}}`)
		inputs, err := set.Tools[0].Inputs()
		Must(t, err)
		_, err = integration.Prepare(set, "list", fmt.Appendf(nil, `{%q:"2"}`, inputs[0].Name))
		Equal(t, err != nil, refused)
	}
	for name, refused := range map[string]bool{
		"researcher": false, "resort": false, "consortium": false, "userFilter": true, "order_by": true,
	} {
		set := Generate(t, `paths: {/a: {post: {operationId: add, requestBody: {content: {application/json:
  {schema: {type: object, properties: {`+name+`: {}}}}}}}}}`,
			"baseUrl: https://api.test", `tools: {adjust: {add: {hide: [email]}}}`)
		_, err := integration.Prepare(set, "add", fmt.Appendf(nil, `{%q:{"email":"a"}}`, name))
		Equal(t, err != nil, refused)
	}
}

func TestASelectionCannotAskByAHiddenField(t *testing.T) {
	t.Parallel()
	set := define(t, `graphql:
  url: https://api.test
  document: "type Query { me: User } enum By { EMAIL_ASC } type User { email: ID pals(by: By, email: ID, q: ID): [User] }"
  tools: {adjust: {me: {hide: [email]}}}`)
	for selection, refused := range map[string]bool{
		`pals(by:EMAIL_ASC) { email }`: true, `pals(email: "a") { email }`: true, `pals(q: "email") { e: email }`: false,
	} {
		_, err := integration.Prepare(set, "me", fmt.Appendf(nil, `{"select":%q}`, selection))
		Equal(t, strings.Contains(fmt.Sprint(err), "hides"), refused)
	}
}
