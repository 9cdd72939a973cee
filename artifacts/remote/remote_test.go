package remote_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"rocky/artifacts"
	"rocky/artifacts/remote"
	"rocky/tools/s3test"
)

const (
	stored = 500
	secret = "canary"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, address, token string) *remote.Remote {
	r, err := remote.Open(address, "", token)
	must(t, err)
	return r
}

func filledStore(t *testing.T) string {
	dir := t.TempDir()
	store := artifacts.Open(dir)
	for n := range stored {
		store.PutContent(artifacts.CodeFunc(func(c *artifacts.Codec) { artifacts.Int(c, &n) }))
	}
	must(t, store.Close())
	return dir
}

// roundTrip is what every kind of remote must do.
func roundTrip(t *testing.T, r *remote.Remote) {
	if _, err := r.Pull(t.Context(), t.TempDir(), "a"); !remote.IsMiss(err) {
		t.Fatalf("a pull before any push gives %v", err)
	}
	packs := filledStore(t)
	first, err := r.Push(t.Context(), packs, "a")
	must(t, err)
	if again, err := r.Push(t.Context(), packs, "b"); err != nil || first.Bytes == 0 || again.Bytes > 0 {
		t.Errorf("pushed %+v, then %+v, %v", first, again, err)
	}
	if pulled, err := r.Pull(t.Context(), t.TempDir(), "b"); err != nil || pulled.Artifacts != stored {
		t.Errorf("pulled %+v, %v", pulled, err)
	}
}

func expectRefusal(t *testing.T, r *remote.Remote, want string) {
	t.Helper()
	packs := t.TempDir()
	_, err := r.Pull(t.Context(), packs, "a")
	written, _ := os.ReadDir(packs)
	if shown := fmt.Sprint(r.Address, " ", err); !strings.Contains(shown, want) || strings.Contains(shown, secret) || len(written) > 0 {
		t.Errorf("%s, and wrote %v; want %q", shown, written, want)
	}
}

func TestFolder(t *testing.T) {
	dir := t.TempDir()
	r := open(t, dir, "")
	roundTrip(t, r)

	blobs, _ := filepath.Glob(filepath.Join(dir, "cas", "*"))
	must(t, os.Truncate(blobs[0], 100))
	expectRefusal(t, r, "does not have the content")
	_, err := r.Push(t.Context(), filledStore(t), "a")
	must(t, err)
	_, err = r.Pull(t.Context(), t.TempDir(), "a")
	must(t, err)

	entries, _ := filepath.Glob(filepath.Join(dir, "ac", "*"))
	for _, entry := range entries {
		must(t, os.WriteFile(entry, []byte("../../elsewhere"), 0o666))
	}
	expectRefusal(t, r, "names no archive")
}

// bazelCache holds uploads to what bazel-remote asks of them, and adds to entries as it does.
type bazelCache struct {
	mu       sync.Mutex
	objects  map[string][]byte
	requests int
}

var objectName = regexp.MustCompile(`^/team/(ac|cas)/[0-9a-f]{64}$`)

func (c *bazelCache) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests++
	body, _ := io.ReadAll(r.Body)
	_, password, _ := r.BasicAuth()
	isBlob := strings.Contains(r.URL.Path, "/cas/")
	switch object, found := c.objects[r.URL.Path]; {
	case password != secret && r.Header.Get("Authorization") != "Bearer "+secret:
		http.Error(w, "refused: "+password, http.StatusUnauthorized)
	case !objectName.MatchString(r.URL.Path) || r.ContentLength < 0:
		w.WriteHeader(http.StatusBadRequest)
	case r.Method != http.MethodPut && !found:
		w.WriteHeader(http.StatusNotFound)
	case r.Method != http.MethodPut:
		_, _ = w.Write(object)
	case !isBlob:
		c.objects[r.URL.Path] = append([]byte("\x4a\x03\x0a\x01w"), body...) // execution_metadata.worker
	case fmt.Sprintf("%x", sha256.Sum256(body)) == path.Base(r.URL.Path):
		c.objects[r.URL.Path] = body
	default:
		w.WriteHeader(http.StatusBadRequest)
	}
}

func TestHTTP(t *testing.T) {
	cache := &bazelCache{objects: map[string][]byte{}}
	server := httptest.NewServer(cache)
	defer server.Close()
	as := func(user string) string { return strings.Replace(server.URL, "//", "//"+user+"@", 1) + "/team" }
	roundTrip(t, open(t, as("me:"+secret), ""))
	if cache.requests > 8 {
		t.Errorf("two pushes and two pulls took %d requests", cache.requests)
	}
	_, err := open(t, server.URL+"/team/", secret).Pull(t.Context(), t.TempDir(), "a")
	must(t, err)
	expectRefusal(t, open(t, as("me:wrong-"+secret), ""), "401 Unauthorized")

	server.Close()
	expectRefusal(t, open(t, as(secret+":"+secret)+"?token="+secret, ""), "refused")
}

func TestS3(t *testing.T) {
	s3test.Start(t, "cache")
	bin := t.TempDir()
	must(t, exec.Command("go", "build", "-buildvcs=false", "-o", bin, "rocky/tools/cmd/rocky-s3").Run())
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))

	r := open(t, "s3://cache/team", "")
	roundTrip(t, r)
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong-"+secret)
	expectRefusal(t, r, "SignatureDoesNotMatch")
}
