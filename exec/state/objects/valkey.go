package objects

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"
)

// valkey keeps each value in a hash, beside its version.
type valkey struct{ url, prefix string }

const swapScript = `
	if ARGV[1] ~= 'any' and ARGV[1] ~= (redis.call('HGET', KEYS[1], 'version') or '') then return 0 end
	redis.call('HSET', KEYS[1], 'version', ARGV[2], 'value', ARGV[3])
	return 1`

func (v valkey) do(ctx context.Context, command string, args ...any) (any, error) {
	address, err := url.Parse(v.url)
	if err != nil || address.Host == "" { // the parser's own words would quote the password
		return nil, errors.New("valkey_url is not a URL such as redis://:PASSWORD@host:6379")
	}
	address.Scheme = strings.Replace(address.Scheme, "valkey", "redis", 1)
	conn, err := redis.DialURLContext(ctx, address.String(), redis.DialConnectTimeout(10*time.Second))
	if err != nil {
		return nil, fmt.Errorf("the Valkey server at %s: %w", address.Host, err)
	}
	defer conn.Close() //nolint:errcheck // the reply says what happened
	return redis.DoContext(conn, ctx, command, args...)
}

func (v valkey) Get(ctx context.Context, name string) ([]byte, string, error) {
	fields, err := redis.ByteSlices(v.do(ctx, "HMGET", v.prefix+name, "value", "version"))
	if err != nil {
		return nil, "", err
	}
	if len(fields) != 2 || fields[1] == nil {
		return nil, "", fs.ErrNotExist
	}
	return fields[0], string(fields[1]), nil
}

func (v valkey) Put(ctx context.Context, name string, value []byte, version string) error {
	swapped, err := redis.Bool(v.do(ctx, "EVAL", swapScript, 1, v.prefix+name, version, rand.Text(), value))
	if err == nil && !swapped {
		return ErrConflict
	}
	return err
}

func (v valkey) Delete(ctx context.Context, name string) error {
	_, err := v.do(ctx, "DEL", v.prefix+name)
	return err
}
