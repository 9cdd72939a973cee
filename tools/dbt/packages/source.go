package packages

import (
	"cmp"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"rocky/tools/dbt/jinja"
)

// Source says where a package comes from. One of Hub, Git and Local is set.
type Source struct {
	Hub, Git, Local string
	// Spec is the versions of a Hub package that will do, or a git revision.
	Spec string
}

func (s Source) place() string  { return cmp.Or(s.Hub, s.Git, s.Local) }
func (s Source) String() string { return s.place() }

func isPackageName(name string) bool { return regexp.MustCompile(`^\w[\w-]*$`).MatchString(name) }

// ParseSource reads NAMESPACE/NAME[@VERSIONS], a git URL with an optional #REVISION, or a path that starts with . or /.
// A path is taken from dir, and is kept as one from root.
func ParseSource(written, dir, root string) (s Source, err error) {
	place, revision, _ := strings.Cut(written, "#")
	switch {
	case strings.Contains(place, "://") || strings.HasPrefix(place, "git@"):
		s = Source{Git: place, Spec: revision}
	case strings.HasPrefix(written, ".") || filepath.IsAbs(written):
		if s.Local = written; !filepath.IsAbs(written) {
			s.Local, err = filepath.Rel(root, filepath.Join(dir, written))
		}
	default:
		s.Hub, s.Spec, _ = strings.Cut(written, "@")
		if strings.HasSuffix(written, "@") {
			s.Spec = "@"
		}
	}
	return s, cmp.Or(err, s.check())
}

func (s Source) check() error {
	if address, err := url.Parse(s.Git); err == nil && address.User != nil && strings.HasPrefix(address.Scheme, "http") {
		return Refuse("leave that to git's credential helper", "the git URL holds a login, which %s would store", LockFile)
	}
	namespace, name, _ := strings.Cut(s.Hub, "/")
	badVersion := slices.ContainsFunc(s.constraints(), func(c string) bool { return !semver.IsValid(versionIn(c)) || !isOperator(c) })
	if s.place() == "" || s.Hub != "" && (!isPackageName(namespace) || !isPackageName(name) || badVersion) ||
		strings.HasPrefix(s.Spec, "-") || strings.HasPrefix(s.Git, "-") || jinja.IsTemplate(s.place()+s.Spec) {
		return Refuse("write NAMESPACE/NAME[@VERSIONS] as in fivetran/stripe@>=1.0.0,<2.0.0, a git URL, or ./FOLDER", "%q is not a package", strings.TrimSuffix(s.place()+"@"+s.Spec, "@"))
	}
	return nil
}

func (s Source) constraints() []string {
	return strings.Split(strings.ReplaceAll(cmp.Or(s.Spec, ">=0.0.0"), " ", ""), ",")
}

func versionIn(constraint string) string { return "v" + strings.TrimLeft(constraint, "<>=v") }

func operatorOf(constraint string) string {
	return constraint[:len(constraint)-len(strings.TrimLeft(constraint, "<>="))]
}

func isOperator(constraint string) bool {
	return slices.Contains([]string{"", "=", "<", "<=", ">", ">="}, operatorOf(constraint))
}

// allows reports whether a version meets every constraint. A prerelease must be named exactly.
func allows(constraints []string, version string) bool {
	named := false
	for _, c := range constraints {
		order, operator := semver.Compare(versionIn(version), versionIn(c)), cmp.Or(operatorOf(c), "=")
		if named = named || operator == "="; !strings.Contains(operator, "<=>"[order+1:order+2]) {
			return false
		}
	}
	return semver.IsValid(versionIn(version)) && (named || semver.Prerelease(versionIn(version)) == "")
}

// requirement is the source as an entry of packages.yml.
func (s Source) requirement(root string) *jinja.Dict {
	switch {
	case s.Hub != "":
		return jinja.DictOf("package", s.Hub, "version", jinja.Strings(s.constraints()))
	case s.Git != "":
		return jinja.DictOf("git", s.Git, "revision", cmp.Or(s.Spec, "HEAD"), "warn-unpinned", false)
	case filepath.IsAbs(s.Local):
		return jinja.DictOf("local", s.Local)
	}
	return jinja.DictOf("local", filepath.Join(root, s.Local))
}
