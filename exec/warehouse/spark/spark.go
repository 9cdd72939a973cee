// Package spark is the client of the Spark adapter, over Spark Connect. Only the program rocky-spark links it.
package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/apache/spark-connect-go/spark/client/channel"
	"github.com/apache/spark-connect-go/spark/sql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"rocky/exec/adapter"
	"rocky/exec/warehouse/sparksql"
	"rocky/parse/dialect"
)

type client struct{ remote, catalog, schema string }

// Open implements [adapter.Driver.Open]. The library turns TLS on where there is a token.
func Open(_ context.Context, settings adapter.Config) (adapter.Client, error) {
	address, err := settings.URL()
	if err = cmp.Or(err, settings.Only("username token")); err != nil {
		return nil, err
	}
	if wantsTLS := strings.HasPrefix(settings.Text("host"), "https:") || cmp.Or(settings.Text("sslmode"), "disable") != "disable"; wantsTLS && settings.Text("token") == "" {
		return nil, errors.New(`the adapter uses TLS only with a "token"`)
	}
	remote := "sc://" + net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "15002")) + "/;user_id=" + url.PathEscape(cmp.Or(settings.Text("username"), "rocky"))
	if token := settings.Text("token"); token != "" {
		remote += ";token=" + url.PathEscape(token)
	}
	return client{remote, settings.Text("database"), settings.Text("schema")}, nil
}

func (client) Close() error { return nil }

func (c client) Connect(ctx context.Context) (adapter.Conn, error) {
	builder, err := channel.NewBuilder(c.remote)
	if err != nil {
		return nil, err
	}
	s := &session{Builder: builder}
	if s.spark, err = sql.NewSessionBuilder().WithChannelBuilder(s).Build(ctx); err != nil {
		return nil, err
	}
	for _, use := range [][2]string{{"SET CATALOG ", c.catalog}, {"USE ", c.schema}} {
		if use[1] != "" && err == nil {
			_, err = s.Exec(ctx, use[0]+dialect.Spark.Quote(use[1]))
		}
	}
	return s, err
}

// session is also the library's channel builder, to get at the connection for the calls that the library lacks.
type session struct {
	channel.Builder
	conn  *grpc.ClientConn
	spark sql.SparkSession
}

func (s *session) Build(ctx context.Context) (_ *grpc.ClientConn, err error) {
	s.conn, err = s.Builder.Build(ctx)
	return s.conn, err
}

// invoke calls a method of the service about this session. more is further fields of its request, as JSON.
func (s *session) invoke(method, more string) error {
	kind, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("spark.connect." + method + "Request"))
	if err != nil {
		return err
	}
	// The library makes up the session's id, whatever the builder says, and has no method that gives it.
	id := reflect.ValueOf(s.spark).Elem().FieldByName("sessionId").String()
	request := kind.New().Interface()
	if err := protojson.Unmarshal(fmt.Appendf(nil, `{"sessionId": %q, "userContext": {"userId": %q}%s}`, id, s.User(), more), request); err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(metadata.NewOutgoingContext(context.Background(), metadata.New(s.Headers())), 10*time.Second)
	defer stop()
	return s.conn.Invoke(ctx, "/spark.connect.SparkConnectService/"+method, request, new(emptypb.Empty))
}

func (s *session) Close() error {
	_ = s.invoke("ReleaseSession", "") // the server ends an idle one by itself
	return s.conn.Close()
}

// run returns a statement's rows if they are wanted.
func (s *session) run(ctx context.Context, statement string, wanted bool) (names []string, values [][]*string, err error) {
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = errors.Join(ctx.Err(), s.invoke("Interrupt", `, "interruptType": "INTERRUPT_TYPE_ALL"`))
		} else if err != nil {
			err = refusal(err, statement)
		}
	}()
	frame, err := s.spark.Sql(ctx, statement)
	if err != nil || !wanted {
		return nil, nil, err
	}
	rows, err := frame.Collect(ctx)
	for _, row := range rows {
		texts := make([]*string, row.Len())
		for i := range texts {
			texts[i] = adapter.Print(row.At(i), "")
		}
		names, values = row.FieldNames(), append(values, texts)
	}
	return names, values, err
}

func (s *session) Exec(ctx context.Context, statement string) (int64, error) {
	_, _, err := s.run(ctx, statement, false)
	return 0, err
}

func (s *session) Query(ctx context.Context, query string) (*adapter.Rows, error) {
	return sparksql.Query(ctx, func(ctx context.Context, statement string) ([]string, [][]*string, error) {
		return s.run(ctx, statement, true)
	}, query)
}

// refusal keeps Spark's own words, without the statement that the library quotes.
func refusal(err error, statement string) error {
	message := strings.Replace(err.Error(), "failed to execute sql: "+statement, "", 1)
	if start := regexp.MustCompile(`\[[A-Z][A-Z_.]{5,}\]|desc = `).FindStringIndex(message); start != nil {
		message = strings.TrimPrefix(message[start[0]:], "desc = ")
	}
	refused := sparksql.Refusal(message, statement)
	refused.Transient = refused.Transient || strings.Contains(err.Error(), "Unavailable")
	return refused
}
