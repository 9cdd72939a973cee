package objects

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"golang.org/x/oauth2/google"

	"rocky/exec/adapter"
)

// gcs uses the JSON API, with Application Default Credentials. A version is an object's generation.
type gcs struct{ bucket, prefix string }

func (g gcs) call(ctx context.Context, method, route string, body []byte) ([]byte, string, error) {
	transport, base := &adapter.Transport{}, "https://storage.googleapis.com"
	if emulator := os.Getenv("STORAGE_EMULATOR_HOST"); emulator != "" {
		base = "http://" + strings.TrimPrefix(emulator, "http://")
	} else {
		tokens, err := google.DefaultTokenSource(ctx, "https://www.googleapis.com/auth/devstorage.read_write")
		if err != nil {
			return nil, "", err
		}
		transport.Auth = adapter.Tokens(tokens)
	}
	request, err := http.NewRequestWithContext(ctx, method, base+route, bytes.NewReader(body))
	if err != nil {
		return nil, "", err
	}
	response, err := transport.Client().Do(request)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	switch status := response.StatusCode; {
	case status == http.StatusPreconditionFailed:
		return nil, "", ErrConflict
	case status == http.StatusNotFound && method == http.MethodGet:
		return nil, "", fs.ErrNotExist
	case status >= http.StatusMultipleChoices:
		return nil, "", fmt.Errorf("the bucket %s: it answered %s", g.bucket, response.Status)
	}
	value, err := io.ReadAll(response.Body)
	return value, response.Header.Get("X-Goog-Generation"), err
}

func (g gcs) route(name string) string {
	return "/storage/v1/b/" + url.PathEscape(g.bucket) + "/o/" + url.PathEscape(path.Join(g.prefix, name))
}

func (g gcs) Get(ctx context.Context, name string) ([]byte, string, error) {
	return g.call(ctx, http.MethodGet, g.route(name)+"?alt=media", nil)
}

func (g gcs) Put(ctx context.Context, name string, value []byte, version string) error {
	query := url.Values{"uploadType": {"media"}, "name": {path.Join(g.prefix, name)}}
	if version != Any {
		query.Set("ifGenerationMatch", cmp.Or(version, "0"))
	}
	_, _, err := g.call(ctx, http.MethodPost, "/upload/storage/v1/b/"+url.PathEscape(g.bucket)+"/o?"+query.Encode(), value)
	return err
}

func (g gcs) Delete(ctx context.Context, name string) error {
	_, _, err := g.call(ctx, http.MethodDelete, g.route(name), nil)
	return err
}
