// Package s3test starts a real S3 server, SeaweedFS, for a test.
package s3test

import (
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// Secret is the server's secret key, and part of its access key.
const Secret = "canary-s3"

// Start serves one bucket on 127.0.0.1 until the test ends, and points AWS's variables at it.
// It skips the test if SeaweedFS is not installed.
func Start(t *testing.T, bucket string) (endpoint string) {
	if _, err := exec.LookPath("weed"); err != nil {
		t.Skip("needs SeaweedFS's weed on PATH")
	}
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	args := strings.Fields(`server -s3 -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=8
		-s3.port.iceberg=0 -s3.localSocket=s3.sock -filer.localSocket=filer.sock`)
	var held []net.Listener
	for _, flag := range strings.Fields("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc s3.port") {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(err)
		endpoint, held = listener.Addr().String(), append(held, listener)
		args = append(args, "-"+flag+"="+strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	for _, listener := range held {
		must(listener.Close())
	}
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "id-" + Secret, "AWS_SECRET_ACCESS_KEY": Secret, "AWS_REGION": "us-east-1",
		"AWS_ENDPOINT_URL_S3": "http://" + endpoint, "AWS_EC2_METADATA_DISABLED": "true",
	} {
		t.Setenv(name, value)
	}
	weed := exec.CommandContext(t.Context(), "weed", args...)
	weed.Dir = t.TempDir()
	must(weed.Start())
	t.Cleanup(func() { _ = weed.Wait() }) // the end of the context kills it

	client, err := minio.New(endpoint, &minio.Options{Creds: credentials.NewEnvAWS(), Region: "us-east-1", MaxRetries: 1})
	must(err)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if err = client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}); err == nil || time.Now().After(deadline) {
			must(err)
			return "http://" + endpoint
		}
	}
}
