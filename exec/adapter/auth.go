package adapter

import (
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// Auth returns the headers that let a request in. It is called for each request, from many goroutines.
type Auth func() (http.Header, error)

// Static is an [Auth] of fixed headers.
func Static(headers http.Header) Auth { return func() (http.Header, error) { return headers, nil } }

// Bearer is the [Auth] of a token.
func Bearer(token string) Auth { return Static(http.Header{"Authorization": {"Bearer " + token}}) }

// Basic is the [Auth] of a user and a password.
func Basic(user, password string) Auth {
	return Static(http.Header{"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))}})
}

// ClientCredentials is the [Auth] of an OAuth client. It fetches a token, and another shortly before that ends.
func ClientCredentials(tokenURL, id, secret string, scopes ...string) Auth {
	return Tokens((&clientcredentials.Config{ClientID: id, ClientSecret: secret, TokenURL: tokenURL, Scopes: scopes}).TokenSource(context.Background()))
}

// Tokens is the [Auth] of any source of OAuth tokens.
func Tokens(tokens oauth2.TokenSource) Auth {
	return func() (http.Header, error) {
		token, err := tokens.Token()
		if err != nil {
			return nil, fmt.Errorf("getting an OAuth token: %w", err)
		}
		return Bearer(token.AccessToken)()
	}
}

// Auth chooses the first that the settings have: a token, an OAuth client with its token_url, or a password. It is nil with none.
func (c Config) Auth() Auth {
	switch {
	case c.Text("token") != "":
		return Bearer(c.Text("token"))
	case c.Text("client_id") != "":
		return ClientCredentials(c.Text("token_url"), c.Text("client_id"), c.Text("client_secret"), strings.Fields(c.Text("scope"))...)
	case c.Text("password") != "":
		return Basic(c.Text("username"), c.Text("password"))
	}
	return nil
}

// URL returns the server's address from host and port. It is HTTPS unless the host names a scheme, or sslmode is "disable".
func (c Config) URL() (*url.URL, error) {
	host := c.Text("host")
	switch {
	case strings.Contains(host, "://"):
	case c.Text("sslmode") == "disable":
		host = "http://" + host
	default:
		host = "https://" + host
	}
	address, err := url.Parse(host)
	if err != nil || address.Hostname() == "" || address.User != nil {
		return nil, fmt.Errorf(`the adapter needs a "host" such as db.example.com or http://localhost:8080, with no user in it`)
	}
	if port := c.Text("port"); port != "" {
		address.Host = net.JoinHostPort(address.Hostname(), port)
	}
	return address, nil
}

// IsLocal reports whether an address is this machine's, so that plain HTTP shows a secret to no network.
func IsLocal(address *url.URL) bool {
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}
