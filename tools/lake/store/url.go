package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/azureblob" // the drivers
	_ "gocloud.dev/blob/gcsblob"
	_ "gocloud.dev/blob/s3blob"
	"gocloud.dev/gcerrors"
	"google.golang.org/api/googleapi"
)

// OpenBucket opens the objects under a URL's prefix. Credentials come from each cloud's own variables.
func OpenBucket(ctx context.Context, path string, options Options) (*blob.Bucket, error) {
	scheme, rest, _ := strings.Cut(path, "://")
	name, prefix, _ := strings.Cut(rest, "/")
	query := url.Values{}
	switch scheme {
	case "s3", "s3express":
		scheme = "s3"
		query.Set("use_path_style", strconv.FormatBool(options.S3PathStyle))
		query.Set("response_checksum_validation", "when_required") // records have their own, and the SDK would log each read
		if options.S3Endpoint != "" {
			query.Set("endpoint", options.S3Endpoint)
		}
	case "az":
		scheme = "azblob"
		query.Set("storage_account", name)
		name, prefix, _ = strings.Cut(prefix, "/")
	case "gs":
	default:
		name = ""
	}
	if name == "" {
		return nil, fmt.Errorf("%w: %s is none of a folder, file:///folder, s3://bucket/prefix, s3express://bucket/prefix, gs://bucket/prefix and az://account/container/prefix", ErrMissing, path)
	}
	b, err := blob.OpenBucket(ctx, (&url.URL{Scheme: scheme, Host: name, RawQuery: query.Encode()}).String())
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMissing, err)
	}
	if prefix = strings.Trim(prefix, "/"); prefix != "" {
		b = blob.PrefixedBucket(b, prefix+"/")
	}
	return b, nil
}

// Explain wraps a bucket's error in [ErrDenied], [ErrMissing] or [ErrUnavailable].
func Explain(err error) error {
	if err == nil {
		return nil
	}
	cause := ErrUnavailable
	if denied(err) {
		cause = ErrDenied
	} else if Absent(err) {
		cause = ErrMissing
	}
	return fmt.Errorf("%w: %w", cause, err)
}

// Absent reports whether an error says that there is no such object. For Azure, gocloud.dev says so when DNS fails too.
func Absent(err error) bool {
	return gcerrors.Code(err) == gcerrors.NotFound && !denied(err) && !strings.Contains(err.Error(), "no such host")
}

// denied goes by the status, since gocloud.dev calls Google's 403 "not found" and knows few of the others' codes.
func denied(err error) bool {
	var aws, azure, google int
	if e, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		aws = e.HTTPStatusCode()
	}
	if e, ok := errors.AsType[*azcore.ResponseError](err); ok {
		azure = e.StatusCode
	}
	if e, ok := errors.AsType[*googleapi.Error](err); ok {
		google = e.Code
	}
	_, noAzureLogin := errors.AsType[*azidentity.AuthenticationFailedError](err)
	noAWSLogin := err != nil && strings.Contains(err.Error(), "get credentials:") // it has no type
	status := cmp.Or(aws, azure, google)
	return status == http.StatusUnauthorized || status == http.StatusForbidden || noAzureLogin || noAWSLogin
}
