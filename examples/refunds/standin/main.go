// Standin plays the payments API of docs/guides/getting-started.md.
// It moves no money, and prints each refund that it is asked for.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"

	"github.com/spotlight-tools/spotlight/examples/refunds"
)

const charges = `{"data":[
{"id":"ch_1001","amount":4200,"currency":"usd","description":"Order 7731"},
{"id":"ch_1002","amount":4200,"currency":"usd","description":"Order 7731"}]}`

func main() {
	address := flag.String("listen", "127.0.0.1:4242", "the `address` to listen on")
	flag.Parse()
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("listening on http://%s\n", listener.Addr())
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/charges", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, charges) })
	mux.HandleFunc("POST /v1/refunds", refund)
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/openapi.yaml" {
			_, _ = w.Write(refunds.Description)
			return
		}
		if r.Header.Get("Authorization") != "Bearer sk_test_standin" {
			http.Error(w, "the key is missing or wrong", http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		mux.ServeHTTP(w, r)
	})))
}

func refund(w http.ResponseWriter, r *http.Request) {
	amount, err := strconv.Atoi(r.PostFormValue("amount"))
	if err != nil {
		http.Error(w, "the amount is a whole number of cents", http.StatusBadRequest)
		return
	}
	fmt.Println("refund", r.PostForm.Encode())
	created := map[string]any{"id": "re_1", "charge": r.PostFormValue("charge"), "amount": amount, "status": "succeeded"}
	_ = json.NewEncoder(w).Encode(created)
}
