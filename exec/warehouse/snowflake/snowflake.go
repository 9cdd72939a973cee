// Package snowflake is the client of the Snowflake adapter. Only the program rocky-snowflake links it.
package snowflake

import (
	"cmp"
	"context"
	"crypto/rsa"
	"crypto/x509"
	"database/sql"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"

	"github.com/snowflakedb/gosnowflake/v2"

	"rocky/exec/adapter"
)

// Open implements [adapter.Driver.Open]. The driver pages, polls, waits out 429 and renews its session.
func Open(_ context.Context, settings adapter.Config) (adapter.Client, error) {
	config, err := configure(settings)
	if err != nil {
		return nil, err
	}
	_ = gosnowflake.GetLogger().SetLogLevel("off") // each error reaches rocky too
	return &adapter.Database{DB: sql.OpenDB(gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, *config)), TypeOf: typeOf, Explain: explain}, nil
}

func configure(settings adapter.Config) (config *gosnowflake.Config, err error) {
	if err := cmp.Or(settings.Need("account", "database"), settings.Only("account warehouse role username pat oauth_token private_key_path password")); err != nil {
		return nil, err
	}
	config = &gosnowflake.Config{
		Account: settings.Text("account"), User: settings.Text("username"), Role: settings.Text("role"), Warehouse: settings.Text("warehouse"),
		Database: settings.Text("database"), Schema: cmp.Or(settings.Text("schema"), "PUBLIC"), Application: "rocky",
		Params: map[string]*string{"TIMEZONE": new("UTC"), "CLIENT_TELEMETRY_ENABLED": new("false"), "CLIENT_SESSION_KEEP_ALIVE": new("true")},
	}
	if settings.Text("host") != "" {
		address, err := settings.URL()
		if err != nil {
			return nil, err
		}
		config.Host, config.Protocol, config.DisableOCSPChecks = address.Hostname(), address.Scheme, address.Scheme == "http"
		config.Port, _ = strconv.Atoi(address.Port()) // none is the default
	}
	switch {
	case settings.Text("pat") != "":
		config.Authenticator, config.Token = gosnowflake.AuthTypePat, settings.Text("pat")
	case settings.Text("oauth_token") != "":
		config.Authenticator, config.Token = gosnowflake.AuthTypeOAuth, settings.Text("oauth_token")
	case settings.Text("private_key_path") != "":
		config.Authenticator = gosnowflake.AuthTypeJwt
		config.PrivateKey, err = readKey(settings.Text("private_key_path"))
	case settings.Text("password") != "":
		config.Password = settings.Text("password")
	default:
		err = errors.New(`the adapter needs "pat", "oauth_token", "private_key_path" or "password"`)
	}
	return config, err
}

func readKey(path string) (*rsa.PrivateKey, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if block, _ := pem.Decode(text); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes) // the error below says what is wanted
		if key, isRSA := parsed.(*rsa.PrivateKey); isRSA {
			return key, nil
		}
	}
	return nil, fmt.Errorf("%s is not an unencrypted RSA key in PKCS #8 PEM", path)
}

// typeOf gives SQL's name for each of those on the wire.
func typeOf(column *sql.ColumnType) string {
	switch name := column.DatabaseTypeName(); name {
	case "FIXED":
		digits, scale, _ := column.DecimalSize()
		return fmt.Sprintf("NUMBER(%d,%d)", digits, scale)
	case "REAL":
		return "FLOAT"
	case "TEXT":
		if length, known := column.Length(); known && length > 0 && length < 1<<24 {
			return fmt.Sprintf("VARCHAR(%d)", length)
		}
		return "VARCHAR"
	default:
		return name
	}
}

func explain(err error, statement string) error {
	cause, ok := errors.AsType[*gosnowflake.SnowflakeError](err)
	if !ok || len(cause.MessageArgs) > 0 { // the driver's own
		return err
	}
	const lockTimeout = 625
	refused := &adapter.StatementError{Message: cause.Message, Offset: -1, Transient: cause.Number == lockTimeout}
	if at := regexp.MustCompile(`line (\d+) at position (\d+)`).FindStringSubmatch(cause.Message); at != nil {
		line, _ := strconv.Atoi(at[1]) // they are digits
		column, _ := strconv.Atoi(at[2])
		refused.Offset = adapter.OffsetAt(statement, line, column+1)
	}
	return refused
}
