package serve

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"rocky/tools/api"
	"rocky/tools/jobs"
)

// The environment variables that a server reads. Its jobs get none of them.
const (
	TokenVariable  = "ROCKY_SERVE_TOKEN"
	ScopeVariable  = "ROCKY_SERVE_TOKEN_SCOPE"
	SecretVariable = "ROCKY_WEBHOOK_SECRET"
)

// The scopes of a token.
const (
	Full     = "full"
	ReadOnly = "read-only"
)

// Config is what `rocky serve` was asked for.
type Config struct {
	Project api.Options
	Host    string
	Port    uint16
	// Token and Scope fall back to their environment variables.
	Token, Scope                 string
	AllowedHosts, AllowedOrigins []string
	UI, Watch, Scheduler         bool
	// Poll is the time between the scheduler's ticks, or 0 to leave that to rocky.toml.
	Poll time.Duration
	// Drain is how long a job may go on after the server is told to stop.
	Drain time.Duration
	// Command returns the program and the first arguments for a kind of job.
	Command func(jobs.Kind) []string
	// Log takes a line for the operator. It is called from many goroutines.
	Log func(format string, args ...any)
}

// The states of the webhook secret.
const (
	secretPresent  = "present"
	secretAbsent   = "absent"
	secretUnusable = "set_but_unusable"
)

// posture is what a server enforces.
type posture struct {
	loopback bool
	// tokenName says where the token came from.
	token, tokenName, scope string
	// hosts and origins are in lower case. With checksHost unset there are no hosts.
	checksHost     bool
	hosts, origins []string
	// secret signs webhooks. It is empty unless secretState is present.
	secret, secretState string
}

const generatedToken = "generated"

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// hostname returns a Host header's name, without its port and brackets.
func hostname(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.ToLower(strings.Trim(host, "[]"))
}

// settle decides the posture, or refuses one that would expose the project. It reads no file.
func settle(c *Config) (p posture, err error) {
	env := c.Project.LookupEnv()
	p.loopback, p.token, p.tokenName = isLoopback(hostname(c.Host)), c.Token, "--token"
	if fromEnv, set := env(TokenVariable); set && p.token == "" {
		if p.token, p.tokenName = fromEnv, TokenVariable; fromEnv == "" {
			return p, errors.New(TokenVariable + " is set and empty; give it a secret, or unset it")
		}
	}
	if p.token != strings.TrimSpace(p.token) || strings.ContainsFunc(p.token, func(r rune) bool { return r < ' ' }) {
		return p, errors.New("the token has a control character, or a space at one end, so no request could carry it")
	}
	scopeFromEnv, _ := env(ScopeVariable)
	if err := p.settleScope(c, cmp.Or(c.Scope, scopeFromEnv)); err != nil {
		return p, err
	}
	p.settleNames(c)
	return p, p.settleSecret(c)
}

func (p *posture) settleScope(c *Config, asked string) error {
	shared := len(c.AllowedHosts)+len(c.AllowedOrigins) > 0
	if p.scope = cmp.Or(asked, Full); p.token == "" && c.UI && p.loopback {
		secret := make([]byte, 32)
		_, _ = rand.Read(secret) // it never fails
		if p.token, p.tokenName = hex.EncodeToString(secret), generatedToken; shared {
			p.scope = cmp.Or(asked, ReadOnly)
		}
	}
	switch {
	case p.scope != Full && p.scope != ReadOnly:
		return fmt.Errorf("the token's scope is full or read-only, not %q", p.scope)
	case p.token == "" && !p.loopback:
		return fmt.Errorf("other machines can reach --host %q, so it needs a token; pass --token or set %s (and --read-only with --ui)", c.Host, TokenVariable)
	case p.token == "" && asked != "":
		return errors.New("a scope limits a token, and there is none; pass --token or set " + TokenVariable)
	case c.UI && p.scope == Full && !p.loopback:
		return fmt.Errorf("--ui on --host %q is shared, so its token must not write; add --read-only", c.Host)
	case c.UI && p.scope == Full && shared:
		return errors.New("--ui with --allowed-host or --allowed-origin is shared, so its token must not write; pass --read-only")
	}
	return nil
}

func (p *posture) settleNames(c *Config) {
	p.hosts, p.origins = []string{}, []string{}
	if p.checksHost = p.loopback || c.UI; p.checksHost {
		for _, host := range c.AllowedHosts {
			p.hosts = append(p.hosts, strings.ToLower(host))
		}
	}
	for _, origin := range c.AllowedOrigins {
		u, err := url.Parse(strings.ToLower(strings.TrimSuffix(origin, "/")))
		if err != nil || u.Scheme == "" || u.Host == "" || u.String() != u.Scheme+"://"+u.Host || strings.Contains(u.Host, "*") {
			c.Log("warning: --allowed-origin %q is not of the form https://host[:port], and grants nothing", origin)
		} else if !slices.Contains(p.origins, u.String()) {
			p.origins = append(p.origins, u.String())
		}
	}
}

func (p *posture) settleSecret(c *Config) error {
	switch secret, set := c.Project.LookupEnv()(SecretVariable); {
	case !set:
		p.secretState = secretAbsent
	case strings.TrimSpace(secret) == "" || !utf8.ValidString(secret):
		p.secretState = secretUnusable
	default:
		p.secret, p.secretState = secret, secretPresent
	}
	switch {
	case c.Scheduler && p.secretState == secretUnusable:
		return errors.New(SecretVariable + " is blank or not UTF-8; give it a secret, or unset it")
	case c.Scheduler && c.UI && p.secretState == secretAbsent:
		return errors.New("with --ui a browser can reach the scheduler's webhook; set " + SecretVariable)
	}
	return nil
}
