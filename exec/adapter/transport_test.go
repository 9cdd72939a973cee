package adapter_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"rocky/exec/adapter"
)

func TestTransportSendsAgainOnlyWhatWasNotCarriedOut(t *testing.T) {
	statuses, seen, tokens := []int{429, 503, 200, 502}, []string{}, 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" { // each token has ended by the next request
			tokens++
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"access_token": "t%d", "expires_in": 1}`, tokens)
			return
		}
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(statuses[len(seen)])
		seen = append(seen, r.Header.Get("Authorization")+" "+string(body))
	}))
	defer server.Close()
	auth := adapter.Config{"client_id": "id", "client_secret": "secret", "token_url": server.URL + "/token"}.Auth()
	client := (&adapter.Transport{Auth: auth, Backoff: time.Millisecond}).Client()
	for _, want := range []int{200, 502} {
		response, err := client.Post(server.URL, "text/plain", strings.NewReader("INSERT"))
		if err != nil || response.StatusCode != want || response.Body.Close() != nil {
			t.Fatal(response, err)
		}
	}
	if want := []string{"Bearer t1 INSERT", "Bearer t2 INSERT", "Bearer t3 INSERT", "Bearer t4 INSERT"}; !slices.Equal(seen, want) {
		t.Errorf("the server saw %q", seen)
	}
}

func TestThrottleHalvesAndRecovers(t *testing.T) {
	var throttle adapter.Throttle
	over, stop := context.WithCancel(t.Context())
	stop()
	room := func(busy bool) (turns int) {
		for throttle.Enter(over) == nil {
			turns++
		}
		for i := range turns {
			throttle.Leave(busy && i == 0)
		}
		return turns
	}
	if got := []int{room(true), room(false), room(false)}; !slices.Equal(got, []int{64, 33, 34}) {
		t.Errorf("it allowed %v", got)
	}
}

func TestBreakerOpensAndCloses(t *testing.T) {
	var breaker adapter.Breaker
	now := time.Unix(0, 0)
	for range 5 {
		if err := breaker.Allow(now); err != nil {
			t.Fatal(err)
		}
		breaker.Record(true, now)
	}
	if !errors.Is(breaker.Allow(now), adapter.ErrCircuitOpen) || breaker.Allow(now.Add(time.Minute)) != nil {
		t.Error("it must refuse calls after five failures, and only for a while")
	}
}

func TestRedact(t *testing.T) {
	const canary = "can\"ary\nvalue"
	err := adapter.Config{"password": canary, "host": "example"}.Redact(fmt.Errorf("example refused %s, or %[1]q", canary))
	if want := `example refused <password>, or "<password>"`; err.Error() != want {
		t.Error(err)
	}
}
