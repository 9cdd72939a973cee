// Command rocky-s3 moves one object to or from S3, for `rocky cache push` and `pull`, and for shared run state.
// Packages remote and objects describe its arguments.
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"rocky/artifacts/remote"
	"rocky/exec/state/objects"
)

func main() {
	err := run(context.Background(), os.Args[1:])
	switch refusal := minio.ToErrorResponse(err); {
	case err == nil:
		return
	case refusal.StatusCode == http.StatusPreconditionFailed || refusal.Code == "ConditionalRequestConflict":
		os.Exit(objects.ExitConflict)
	case refusal.Code == minio.NoSuchKey:
		os.Exit(remote.ExitMissing)
	case refusal.Code != "": // the server's own words may quote the access key
		fmt.Fprintln(os.Stderr, "it answered", refusal.Code)
	default:
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(1)
}

func run(ctx context.Context, args []string) error {
	client, err := connect()
	switch {
	case err != nil:
	case len(args) == 3 && args[0] == "stat":
		_, err = client.StatObject(ctx, args[1], args[2], minio.StatObjectOptions{})
	case len(args) == 3 && args[0] == "get":
		var object *minio.Object
		if object, err = client.GetObject(ctx, args[1], args[2], minio.GetObjectOptions{}); err == nil {
			_, err = io.Copy(os.Stdout, object)
		}
	case len(args) == 4 && args[0] == "put":
		var size int64
		if size, err = strconv.ParseInt(args[3], 10, 64); err == nil {
			_, err = client.PutObject(ctx, args[1], args[2], io.LimitReader(os.Stdin, size), size, minio.PutObjectOptions{})
		}
	case len(args) == 3 && args[0] == "version":
		var info minio.ObjectInfo
		if info, err = client.StatObject(ctx, args[1], args[2], minio.StatObjectOptions{}); err == nil {
			_, err = fmt.Print(info.ETag)
		}
	case len(args) == 3 && args[0] == "read":
		err = read(ctx, client, args[1], args[2])
	case len(args) == 4 && args[0] == "swap":
		err = swap(ctx, client, args[1], args[2], args[3])
	case len(args) == 3 && args[0] == "remove":
		err = client.RemoveObject(ctx, args[1], args[2], minio.RemoveObjectOptions{})
	default:
		err = errors.New("this program is run by rocky, for its cache and its run state")
	}
	return err
}

// read gets the version and the value in one request, so that they belong together.
func read(ctx context.Context, client *minio.Client, bucket, key string) error {
	value, info, _, err := minio.Core{Client: client}.GetObject(ctx, bucket, key, minio.GetObjectOptions{})
	if err != nil {
		return err
	}
	_, err = io.Copy(os.Stdout, io.MultiReader(strings.NewReader(info.ETag+"\n"), value))
	return errors.Join(err, value.Close())
}

func swap(ctx context.Context, client *minio.Client, bucket, key, version string) error {
	options := minio.PutObjectOptions{DisableMultipart: true}
	if version == objects.Absent {
		options.SetMatchETagExcept("*")
	} else if version != objects.Any {
		options.SetMatchETag(version)
	}
	value, err := io.ReadAll(os.Stdin)
	if err == nil {
		_, err = client.PutObject(ctx, bucket, key, bytes.NewReader(value), int64(len(value)), options)
	}
	return err
}

// connect takes its settings from the variables and the credentials file that AWS's own tools read.
func connect() (*minio.Client, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("AWS_ENDPOINT_URL is not a URL")
	}
	return minio.New(endpoint.Host, &minio.Options{
		Creds:      credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}),
		Secure:     endpoint.Scheme != "http",
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		MaxRetries: 3,
	})
}
