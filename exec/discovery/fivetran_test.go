package discovery_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"rocky/exec/adapter"
	"rocky/exec/discovery"
)

func TestFivetran(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, known := map[string]string{
			"/v1/groups/d1/connections": `{"next_cursor": "a+b=", "items": [{"id": "c1", "service": "stripe", "schema": "src__stripe"}, {"id": "c2", "schema": "other"}]}`,
			"/v1/groups/d1/connectionsa+b=": `{"items": [{"id": "c3", "service": "s3", "schema": "src__files.rates"}, {"id": "c4", "schema": "src__gone"},
				{"id": "c5", "schema": "src__new", "status": {"setup_state": "incomplete"}}]}`,
			"/v1/connections/c1/schemas": `{"schemas": {"off": {}, "stripe": {"name_in_destination": "src__stripe", "enabled": true,
				"tables": {"Charge": {"name_in_destination": "charge", "enabled": true}, "Card": {"name_in_destination": "card"}}}}}`,
		}[r.URL.Path+r.FormValue("cursor")]
		switch key, secret, _ := r.BasicAuth(); {
		case key+secret != "keysecret":
			http.Error(w, `{"message": "no entry"}`, http.StatusUnauthorized)
		case calls.Add(1) == 2:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		case !known:
			w.WriteHeader(http.StatusNotFound)
		default:
			fmt.Fprintf(w, `{"code": "Success", "data": %s}`, data)
		}
	}))
	defer server.Close()
	discover := func(secret string) string {
		client, err := discovery.Fivetran(t.Context(), adapter.Config{"host": server.URL, "destination_id": "d1", "api_key": "key", "api_secret": secret})
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(client.(adapter.Discoverer).Discover(t.Context(), "src__"))
	}
	if got := discover("secret"); got != "[{c3 src__files s3 [rates] } {c4 src__gone  [] Fivetran answered 404 Not Found} {c1 src__stripe stripe [charge] }] <nil>" {
		t.Error(got)
	}
	if got := discover("wrong"); !strings.Contains(got, "401 Unauthorized: no entry") {
		t.Error(got)
	}
}
