//go:build interop

package interop_test

import (
	"fmt"
	"net"
	"os"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// postgresURL returns the throwaway database that "make interop" starts.
func postgresURL(t testing.TB) string {
	url := os.Getenv("SPOTLIGHT_TEST_POSTGRES")
	if url == "" {
		t.Fatal("this test needs PostgreSQL: run it under .ci/postgres")
	}
	return url
}

const shopTables = `
DROP SCHEMA IF EXISTS shop CASCADE;
CREATE SCHEMA shop;
CREATE TYPE shop.state AS ENUM ('open', 'paid');
CREATE TABLE shop.customers (id serial PRIMARY KEY, name text NOT NULL UNIQUE);
CREATE TABLE shop.orders (
	id bigint PRIMARY KEY,
	customer_id integer NOT NULL REFERENCES shop.customers,
	state shop.state NOT NULL DEFAULT 'open',
	total numeric NOT NULL,
	details jsonb,
	note text
);
CREATE TABLE shop.products (name text PRIMARY KEY);
INSERT INTO shop.products SELECT 'n' || to_char(i, 'FM000') FROM generate_series(1, 45) i;`

// PostGraphile needs no correction.
func TestPostGraphileJobs(t *testing.T) {
	t.Parallel()
	database, err := pgx.Connect(t.Context(), postgresURL(t))
	testkit.Must(t, err)
	defer func() { _ = database.Close(t.Context()) }()
	_, err = database.Exec(t.Context(), shopTables)
	testkit.Must(t, err)
	address := unusedAddress(t)
	host, port, err := net.SplitHostPort(address)
	testkit.Must(t, err)
	server := &realServer{url: "http://" + address}
	cmd := node(t, "../_postgraphile/node_modules/postgraphile/cli.js", "--connection", postgresURL(t), "--schema", "shop",
		"--host", host, "--port", port, "--dynamic-json")
	server.start(t, cmd, "/graphiql")

	bothWays(t, func(j *job) {
		j.apply(fmt.Sprintf("graphql: {url: %s/graphql}", server.url))
		const id = "9007199254740993"
		orders := func() (rows string) {
			const query = `SELECT coalesce(string_agg(concat_ws(' ', o.id, name, state, total, details, note), ','), '')
				FROM shop.orders o JOIN shop.customers c ON c.id = customer_id`
			testkit.Must(j, database.QueryRow(j.Context(), query).Scan(&rows))
			return rows
		}

		j.do("create-customer", `{"input": {"customer": {"name": %q}}}`, j.way)
		customer := j.do("customer-by-name", `{"name": %q}`, j.way)
		j.do("create-order", `{"input": {"order": {"id": %q, "customerId": %s, "total": "19.90", "details": {"gift": true}, "note": "call"}}}`,
			id, valueAt(j, customer.body, "data", "customerByName", "id"))
		j.do("update-order-by-id", `{"input": {"id": %q, "orderPatch": {"state": "PAID", "note": null}}}`, id)
		testkit.Equal(j, orders(), id+" "+j.way+` paid 19.90 {"gift": true}`)
		testkit.Holds(j, j.do("all-orders", `{"condition": {"state": "PAID"}, "orderBy": ["TOTAL_DESC"]}`).body, id, `"gift":true`)

		again := j.try("create-customer", `{"input": {"customer": {"name": %q}}}`, j.way)
		testkit.Equal(j, again.failed, true)
		testkit.Holds(j, again.notes, "duplicate key")
		j.do("delete-order-by-id", `{"input": {"id": %q}}`, id)
		testkit.Equal(j, orders(), "")

		names := numberedNames(45)
		for _, list := range []pagedList{
			{inputs: `{}`, want: names, pages: 3},
			{inputs: `{"first": 15, "offset": 15}`, want: names[15:], pages: 2},
			{inputs: `{"last": 30}`, want: slices.Concat(names[15:], names[:15]), pages: 2},
			{inputs: `{"first": 30, "select": "totalCount nodes { name }"}`, want: names, pages: 2},
		} {
			list.tool = "all-products"
			list.field = "name"
			j.checkPaging(list)
		}
	})
}
