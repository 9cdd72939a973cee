package packages

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"rocky/tools/dbt/project"
)

const (
	publicHub = "https://hub.getdbt.com"
	// The limits on a download once it is unpacked, and on the packages that one may bring with it.
	maxDownload = 1 << 30
	maxPackages = 100
)

// installer does what `dbt deps` does.
type installer struct {
	*host
	// wanted gathers every constraint that was met on a Hub package, and chosen holds each package's version.
	wanted map[string][]string
	chosen map[string]string
	count  int
}

var errTooNew = errors.New("a package needs an earlier version of one that is installed")

// install fetches a package and those that it needs into the host.
func (h *host) install(ctx context.Context, source Source) (name, version string, err error) {
	ctx, cancel := context.WithTimeout(ctx, h.request.Timeout)
	defer cancel()
	in := &installer{host: h, wanted: map[string][]string{}}
	if source.Local != "" {
		source.Local = source.requirement(h.Root).Str("local")
	}
	for err = errTooNew; errors.Is(err, errTooNew); {
		folder := filepath.Join(h.dir, "dbt_packages")
		if err = errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o700)); err == nil {
			in.chosen = map[string]string{}
			name, version, err = in.fetch(ctx, source, "")
		}
	}
	return name, version, err
}

func (in *installer) fetch(ctx context.Context, source Source, subdirectory string) (name, version string, err error) {
	key := source.place() + "/" + subdirectory
	if source.Hub != "" {
		in.wanted[key] = append(in.wanted[key], source.constraints()...)
	}
	if version, done := in.chosen[key]; done && source.Hub != "" && !allows(in.wanted[key], version) {
		return "", "", errTooNew
	} else if done {
		return "", "", nil
	}
	if in.count++; in.count > maxPackages {
		return "", "", fmt.Errorf("it needs more than %d packages", maxPackages)
	}
	dir := filepath.Join(in.dir, fmt.Sprint("download-", in.count))
	switch {
	case source.Hub != "":
		version, err = in.fromHub(ctx, source.Hub, in.wanted[key], dir)
	case source.Git != "":
		version, err = fromGit(ctx, source, dir)
	default:
		dir = source.Local
	}
	if err != nil {
		return "", "", err
	}
	in.chosen[key], dir = version, filepath.Join(dir, subdirectory)
	settings, err := project.ReadSettings(dir, project.SettingsFile)
	if err != nil {
		return "", "", err
	}
	if name = settings.Str("name"); !isPackageName(name) {
		return "", "", fmt.Errorf("%q cannot name a package", name)
	}
	if err := os.Symlink(dir, filepath.Join(in.dir, "dbt_packages", name)); err != nil && !errors.Is(err, os.ErrExist) {
		return "", "", err
	}
	return name, cmp.Or(version, settings.Str("version")), in.fetchNeeded(ctx, dir, source.Local == "" || project.Holds(in.dir, dir))
}

func (in *installer) fetchNeeded(ctx context.Context, dir string, downloaded bool) error {
	for _, wanted := range project.Requirements(dir) {
		source := Source{Hub: wanted.Str("package"), Git: wanted.Str("git"), Local: wanted.Str("local"), Spec: cmp.Or(wanted.Str("revision"), strings.Join(wanted.Strings("version"), ","))}
		subdirectory := wanted.Str("subdirectory")
		if !filepath.IsLocal(cmp.Or(subdirectory, ".")) || downloaded && !filepath.IsLocal(cmp.Or(source.Local, ".")) {
			return fmt.Errorf("it needs %s, which is outside the download", cmp.Or(source.Local, subdirectory))
		}
		if source.Local != "" {
			source.Local = source.requirement(dir).Str("local")
		}
		if err := source.check(); err != nil {
			return err
		}
		if _, _, err := in.fetch(ctx, source, subdirectory); err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
	}
	return nil
}

func fromGit(ctx context.Context, source Source, dir string) (commit string, err error) {
	for _, step := range [][]string{
		{"clone", "--quiet", "--config", "core.symlinks=false", "--", source.Git, dir},
		{"-C", dir, "checkout", "--quiet", cmp.Or(source.Spec, "HEAD"), "--"},
		{"-C", dir, "rev-parse", "HEAD"},
	} {
		cmd := exec.CommandContext(ctx, "git", step...)
		cmd.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file")
		output, err := cmd.CombinedOutput()
		if commit = strings.TrimSpace(string(output)); err != nil {
			return "", fmt.Errorf("git failed (%w): %s", err, commit)
		}
	}
	return commit, nil
}

func get(ctx context.Context, address string, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", request.URL.Redacted(), response.Status)
	}
	return read(io.LimitReader(response.Body, maxDownload))
}

// fromHub unpacks the latest version that the constraints allow.
func (in *installer) fromHub(ctx context.Context, name string, constraints []string, dir string) (string, error) {
	var listing struct {
		Versions map[string]struct{ Downloads struct{ Tarball string } }
	}
	hub, _ := in.Env("DBT_PACKAGE_HUB_URL")
	address := strings.TrimSuffix(cmp.Or(hub, publicHub), "/") + "/api/v1/" + name + ".json"
	if err := get(ctx, address, func(body io.Reader) error { return json.NewDecoder(body).Decode(&listing) }); err != nil {
		return "", err
	}
	best := ""
	for version := range listing.Versions {
		if allows(constraints, version) && (best == "" || semver.Compare(versionIn(version), versionIn(best)) > 0) {
			best = version
		}
	}
	if best == "" {
		return "", fmt.Errorf("the Hub has no version that is %s", strings.Join(slices.Compact(slices.Sorted(slices.Values(constraints))), " and "))
	}
	return best, get(ctx, listing.Versions[best].Downloads.Tarball, func(body io.Reader) error { return unpack(body, dir) })
}

// unpack writes the plain files of an archive, less the one folder that holds them all.
func unpack(compressed io.Reader, dir string) error {
	plain, err := gzip.NewReader(compressed)
	if err != nil {
		return err
	}
	archive := tar.NewReader(io.LimitReader(plain, maxDownload))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		_, name, _ := strings.Cut(path.Clean(header.Name), "/")
		if header.Typeflag != tar.TypeReg || name == "" {
			continue
		}
		if !filepath.IsLocal(header.Name) {
			return fmt.Errorf("the archive holds %s, which is outside it", header.Name)
		}
		file := filepath.Join(dir, name)
		content, err := io.ReadAll(archive)
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600)); err != nil {
			return err
		}
	}
}
