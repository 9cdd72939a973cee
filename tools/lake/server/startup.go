package server

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"rocky/tools/lake/engine"
	"rocky/tools/lake/pgerr"
)

// Limits before and after a client has logged in. The last is PostgreSQL's own.
const (
	loginTimeout      = 30 * time.Second
	maxLoginMessage   = 16 << 10
	maxSessionMessage = 1 << 30
)

func (s *Server) hashPassword() error {
	if s.Password == "" {
		return nil
	}
	client, err := scram.SHA256.NewClient("", s.Password, "")
	if err != nil { // libpq too takes as it is a password that SASLprep refuses
		client, _ = scram.SHA256.NewClientUnprepped("", s.Password, "")
	}
	stored, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: rand.Text(), Iters: 4096})
	if err == nil {
		s.scram, err = scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return stored, nil })
	}
	return err
}

func (c *session) useConn(conn io.ReadWriter) {
	c.wire, c.backend = conn, pgproto3.NewBackend(conn, nil)
	c.backend.SetMaxBodyLen(maxLoginMessage)
}

// negotiate reads up to the start-up message. A new backend after the handshake drops anything sent before it.
func (c *session) negotiate() (*pgproto3.StartupMessage, error) {
	c.useConn(c.conn)
	for secure := false; ; {
		message, err := c.backend.ReceiveStartupMessage()
		if err != nil {
			return nil, err
		}
		_, wantsTLS := message.(*pgproto3.SSLRequest)
		switch message := message.(type) {
		case *pgproto3.CancelRequest:
			if other, ok := c.running.Load(string(message.SecretKey)); ok {
				other.(*session).interrupt()
			}
			return nil, io.EOF
		case *pgproto3.StartupMessage:
			if c.TLS != nil && !secure {
				return nil, pgerr.New(pgerr.InvalidAuthorization, "this server requires TLS")
			}
			return message, nil
		}
		if wantsTLS && c.TLS != nil && !secure {
			_, err = io.WriteString(c.wire, "S")
			c.useConn(tls.Server(c.conn, c.TLS))
			secure = true
		} else {
			_, err = io.WriteString(c.wire, "N")
		}
		if err != nil {
			return nil, err
		}
	}
}

func (c *session) login() error {
	startup, err := c.negotiate()
	if err != nil {
		return err
	}
	var unknown []string
	for name := range startup.Parameters {
		if strings.HasPrefix(name, "_pq_.") {
			unknown = append(unknown, name)
		}
	}
	if startup.ProtocolVersion != pgproto3.ProtocolVersion30 || unknown != nil {
		c.send(&pgproto3.NegotiateProtocolVersion{UnrecognizedOptions: unknown})
	}
	user := startup.Parameters["user"]
	if c.scram != nil {
		err = c.checkPassword()
	}
	if errors.Is(err, errPassword) || err == nil && c.User != "" && user != c.User {
		c.out = c.out[:0] // the server's proof would tell that the password was right
		return pgerr.New(pgerr.InvalidPassword, "password authentication failed for user %q", user)
	}
	return err
}

var errPassword = errors.New("wrong password")

func (c *session) checkPassword() error {
	conversation := c.scram.NewConversation()
	c.send(&pgproto3.AuthenticationSASL{AuthMechanisms: []string{"SCRAM-SHA-256"}})
	for _, stage := range []uint32{pgproto3.AuthTypeSASL, pgproto3.AuthTypeSASLContinue} {
		if err := errors.Join(c.backend.SetAuthType(stage), c.flush()); err != nil {
			return err
		}
		message, err := c.backend.Receive()
		if err != nil {
			return err
		}
		var reply string
		switch message := message.(type) {
		case *pgproto3.SASLInitialResponse:
			reply, err = conversation.Step(string(message.Data))
			c.send(&pgproto3.AuthenticationSASLContinue{Data: []byte(reply)})
		case *pgproto3.SASLResponse:
			reply, err = conversation.Step(string(message.Data))
			c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(reply)})
		}
		if err != nil || reply == "" {
			return errPassword
		}
	}
	if !conversation.Valid() {
		return errPassword
	}
	return nil
}

// admit makes a connection a session, which the function that it returns ends.
func (c *session) admit() (leave func(), err error) {
	if err := c.login(); err != nil {
		return nil, err
	}
	select {
	case c.sessions <- struct{}{}:
	default:
		return nil, pgerr.New(pgerr.TooManyConnections, "sorry, too many clients already (--max-sessions is %d)", c.MaxSessions)
	}
	key := make([]byte, 4)
	_, _ = rand.Read(key) // it never fails
	c.running.Store(string(key), c)
	c.backend.SetMaxBodyLen(maxSessionMessage)
	c.send(&pgproto3.AuthenticationOk{}, &pgproto3.BackendKeyData{ProcessID: 1, SecretKey: key})
	for name, value := range engine.Settings {
		c.send(&pgproto3.ParameterStatus{Name: name, Value: value})
	}
	// libpq's target_session_attrs tells a writer from a replica by these.
	for _, name := range []string{"in_hot_standby", "default_transaction_read_only"} {
		c.send(&pgproto3.ParameterStatus{Name: name, Value: map[bool]string{true: "on", false: "off"}[c.ReadOnly]})
	}
	return func() {
		c.running.CompareAndDelete(string(key), c)
		<-c.sessions
	}, nil
}

func unexpected(message pgproto3.FrontendMessage) error {
	return pgerr.New(pgerr.ProtocolViolation, "unexpected message %s", strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3."))
}
