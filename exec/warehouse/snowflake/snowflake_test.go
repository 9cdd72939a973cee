package snowflake

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"

	"github.com/snowflakedb/gosnowflake/v2"

	"rocky/exec/adapter"
)

func TestTheFirstCredentialWins(t *testing.T) {
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	encoded, _ := x509.MarshalPKCS8PrivateKey(key)
	path := filepath.Join(t.TempDir(), "key.p8")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}), 0o600); err != nil {
		t.Fatal(err)
	}
	settings := adapter.Config{"account": "a", "database": "d", "pat": "p", "oauth_token": "o", "private_key_path": path, "password": "w"}
	for _, want := range []struct {
		key string
		way gosnowflake.AuthType
	}{{"pat", gosnowflake.AuthTypePat}, {"oauth_token", gosnowflake.AuthTypeOAuth}, {"private_key_path", gosnowflake.AuthTypeJwt}, {"password", gosnowflake.AuthTypeSnowflake}} {
		config, err := configure(settings)
		if err != nil || config.Authenticator != want.way || (config.PrivateKey != nil) != (want.key == "private_key_path") {
			t.Errorf("with %s: %v", want.key, err)
		}
		delete(settings, want.key)
	}
	if _, err := configure(settings); err == nil {
		t.Error("no credential was taken for one")
	}
}
