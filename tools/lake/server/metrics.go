package server

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"rocky/tools/lake/pgerr"
)

// Metrics are a server's, for Prometheus.
type Metrics struct {
	registry                    *prometheus.Registry
	commits, errors, refusals   *prometheus.CounterVec
	commitSeconds, querySeconds prometheus.Histogram
}

func newMetrics(s *Server) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(prometheus.WrapRegistererWithPrefix("rocklake_", m.registry))
	counter := func(name, label, help string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	histogram := func(name, help string) prometheus.Histogram {
		return factory.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(25e-6, 4, 10)})
	}
	gauge := func(name, help string, value func() int64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	m.commits = counter("commits_total", "outcome", "Commits that wrote something.")
	m.errors = counter("errors_total", "sqlstate", "Errors sent to clients.")
	m.refusals = counter("refused_connections_total", "sqlstate", "Connections that did not become sessions.")
	m.commitSeconds = histogram("commit_duration_seconds", "Time to validate a commit and make it durable.")
	m.querySeconds = histogram("query_duration_seconds", "Time to answer a message of a client.")
	gauge("sessions", "Open sessions.", func() int64 { return int64(len(s.sessions)) })
	gauge("max_sessions", "The limit on sessions.", func() int64 { return int64(s.MaxSessions) })
	gauge("writer_epoch", "The epoch of the catalog's writer.", func() int64 { return s.journal.Head().Epoch })
	gauge("log_slot", "The last slot of the log that this server has applied.", func() int64 { return s.journal.Head().Slot })
	return m
}

func (m *Metrics) countCommit(start time.Time, err error) {
	outcome := "committed"
	if pgerr.Retryable(err) {
		outcome = "conflict"
	} else if err != nil {
		outcome = "failed"
	}
	m.commits.WithLabelValues(outcome).Inc()
	m.commitSeconds.Observe(time.Since(start).Seconds())
}

// Handler serves /metrics.
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	return mux
}
