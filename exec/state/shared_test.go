package state_test

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"rocky/exec/state"
	"rocky/exec/state/objects"
	"rocky/parse/config"
	"rocky/tools/s3test"
)

func machine(t *testing.T, settings config.RemoteState) state.Store {
	settings.TimeoutSeconds = 120
	shared := &state.Shared{RemoteState: settings, Objects: objects.Open(&settings)[0]}
	return state.Store{File: filepath.Join(t.TempDir(), "runs.db"), Remote: func() (*state.Shared, error) { return shared, nil }}
}

// fakeGCS follows the JSON API's documented preconditions, unless it is told to ignore them.
func fakeGCS(t *testing.T, ignores bool) config.RemoteState {
	var mu sync.Mutex
	values, generations, last := map[string][]byte{}, map[string]string{}, 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		name, wanted := cmp.Or(r.FormValue("name"), filepath.Base(r.URL.Path)), r.FormValue("ifGenerationMatch")
		switch {
		case r.Method == http.MethodPost && !ignores && wanted != "" && wanted != cmp.Or(generations[name], "0"):
			w.WriteHeader(http.StatusPreconditionFailed)
		case r.Method == http.MethodPost:
			last++
			values[name], _ = io.ReadAll(r.Body)
			generations[name] = strconv.Itoa(last)
		case generations[name] == "":
			w.WriteHeader(http.StatusNotFound)
		case r.Method == http.MethodDelete:
			delete(generations, name)
		default:
			w.Header().Set("X-Goog-Generation", generations[name])
			_, _ = w.Write(values[name])
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("STORAGE_EMULATOR_HOST", server.URL)
	return config.RemoteState{Backend: "gcs", GCSBucket: "state"}
}

func onValkey(t *testing.T, backend string) config.RemoteState {
	port := os.Getenv("ROCKY_TEST_VALKEY")
	if port == "" {
		t.Skip("needs `tools/engines/engines with valkey -- go test`")
	}
	return config.RemoteState{Backend: backend, ValkeyURL: "valkey://127.0.0.1:" + port, ValkeyPrefix: rand.Text()}
}

func onS3(t *testing.T, settings config.RemoteState) config.RemoteState {
	s3test.Start(t, "state")
	folder := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", folder, "rocky/tools/cmd/rocky-s3").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	settings.S3Bucket = "state"
	return settings
}

func TestRacingWritersLoseNothing(t *testing.T) {
	for name, start := range map[string]func(*testing.T) config.RemoteState{
		"gcs":    func(t *testing.T) config.RemoteState { return fakeGCS(t, false) },
		"valkey": func(t *testing.T) config.RemoteState { return onValkey(t, "valkey") },
		"s3":     func(t *testing.T) config.RemoteState { return onS3(t, config.RemoteState{Backend: "s3"}) },
		"tiered": func(t *testing.T) config.RemoteState { return onS3(t, onValkey(t, "tiered")) },
	} {
		t.Run(name, func(t *testing.T) {
			settings := start(t)
			var writers sync.WaitGroup
			for writer := range 2 {
				store := machine(t, settings)
				writers.Go(func() {
					for n := range 15 {
						if err := store.Begin(&state.Run{ID: fmt.Sprint(n, "-", writer)}).End(); err != nil {
							t.Error(err)
						}
					}
				})
			}
			writers.Wait()
			if runs, err := machine(t, settings).Runs(); len(runs) != 30 || err != nil {
				t.Errorf("a third machine sees %d of 30 runs: %v", len(runs), err)
			}
		})
	}
}

func TestAStoreThatIgnoresConditions(t *testing.T) {
	settings := fakeGCS(t, true)
	if err := machine(t, settings).PutBranch(&state.Branch{Name: "a"}); err != nil {
		t.Errorf("an unset mode must fall back: %v", err)
	}
	settings.Control = "cas"
	if machine(t, settings).PutBranch(&state.Branch{Name: "b"}) == nil {
		t.Error(`"cas" was taken on trust`)
	}
}

func TestARemovalReachesOtherMachinesAndDamageStopsNothing(t *testing.T) {
	settings := fakeGCS(t, false)
	one, other := machine(t, settings), machine(t, settings)
	err := cmp.Or(
		objects.Open(&settings)[0].Put(t.Context(), "branches.json.gz", []byte("rubbish"), objects.Any),
		one.PutBranch(&state.Branch{Name: "a"}), one.PutBranch(&state.Branch{Name: "b"}), other.RemoveBranch("a"),
	)
	if branches, unread := one.Branches(); err != nil || unread != nil || len(branches) != 1 || branches[0].Name != "b" {
		t.Errorf("%v, %v, %v", branches, err, unread)
	}
}
