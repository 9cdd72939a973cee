package objects

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"strings"

	"rocky/artifacts/remote"
	"rocky/exec/adapter/process"
)

// ExitConflict is the exit code of rocky-s3 for [ErrConflict]. Beside those of package remote, it takes these arguments:
//
//	rocky-s3 version|read|remove BUCKET KEY    read prints the version, a line end, and the value
//	rocky-s3 swap BUCKET KEY VERSION           the value is on stdin
const ExitConflict = 4

type s3 struct{ bucket, prefix string }

func (s s3) run(ctx context.Context, in []byte, verb, name string, more ...string) ([]byte, error) {
	program, err := process.Program("s3")
	if err != nil {
		return nil, fmt.Errorf("%w; `make build` puts it beside rocky", err)
	}
	command := exec.CommandContext(ctx, program, append([]string{verb, s.bucket, path.Join(s.prefix, name)}, more...)...)
	command.Stdin = bytes.NewReader(in)
	out, err := command.Output()
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case !exited || ctx.Err() != nil:
		return out, cmp.Or(ctx.Err(), err)
	case exit.ExitCode() == remote.ExitMissing:
		return nil, fs.ErrNotExist
	case exit.ExitCode() == ExitConflict:
		return nil, ErrConflict
	default:
		return nil, fmt.Errorf("the bucket %s: %s", s.bucket, cmp.Or(strings.TrimSpace(string(exit.Stderr)), err.Error()))
	}
}

func (s s3) Get(ctx context.Context, name string) ([]byte, string, error) {
	out, err := s.run(ctx, nil, "read", name)
	version, value, _ := bytes.Cut(out, []byte("\n"))
	return value, string(version), err
}

func (s s3) Put(ctx context.Context, name string, value []byte, version string) error {
	_, err := s.run(ctx, value, "swap", name, version)
	return err
}

func (s s3) Delete(ctx context.Context, name string) error {
	_, err := s.run(ctx, nil, "remove", name)
	return err
}
