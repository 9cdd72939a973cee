package config

import (
	"cmp"

	"rocky/artifacts/diag"
)

// State says where run history is kept.
type State struct {
	RemoteState
	Idempotency Idempotency `toml:"idempotency"`
}

// RemoteState says how it is shared between machines.
type RemoteState struct {
	Backend      string `toml:"backend"`
	S3Bucket     string `toml:"s3_bucket"`
	S3Prefix     string `toml:"s3_prefix"`
	GCSBucket    string `toml:"gcs_bucket"`
	GCSPrefix    string `toml:"gcs_prefix"`
	ValkeyURL    string `toml:"valkey_url"`
	ValkeyPrefix string `toml:"valkey_prefix"`
	// Control is "cas", "off", or empty for "cas" wherever the store has it.
	Control         string `toml:"concurrency_control"`
	TimeoutSeconds  int    `toml:"transfer_timeout_seconds"`
	OnUploadFailure string `toml:"on_upload_failure"`
}

// IsRemote reports whether there is a backend to reach.
func (s *RemoteState) IsRemote() bool { return s.Backend != "" && s.Backend != "local" }

// SharedState expands the settings of the backend, and fills in their defaults. Like a [Login], they must not be kept or shown.
func (p *Project) SharedState(env Lookup) (RemoteState, diag.List) {
	s := p.State.RemoteState
	unset := p.document.Expand(&s, env)
	s.S3Prefix, s.GCSPrefix, s.ValkeyPrefix = cmp.Or(s.S3Prefix, "rocky/state/"), cmp.Or(s.GCSPrefix, "rocky/state/"), cmp.Or(s.ValkeyPrefix, "rocky:state:")
	s.TimeoutSeconds = cmp.Or(s.TimeoutSeconds, 300)
	return s, unset
}

func (p *Project) checkState() diag.List {
	s := p.State.RemoteState
	keys, known := map[string]string{
		"s3": "s3_bucket! s3_prefix", "gcs": "gcs_bucket! gcs_prefix", "valkey": "valkey_url! valkey_prefix", "tiered": "s3_bucket! s3_prefix valkey_url! valkey_prefix",
	}[s.Backend]
	problems := p.document.oneOf(s.Backend, []string{"state", "backend"}, "local", "s3", "gcs", "valkey", "tiered")
	if known || problems == nil {
		problems = p.document.checkKeys(s, keys+" backend concurrency_control transfer_timeout_seconds on_upload_failure", "state", "the "+cmp.Or(s.Backend, "local")+" backend")
	}
	if s.TimeoutSeconds < 0 {
		problems = append(problems, p.problem([]string{"state", "transfer_timeout_seconds"}, "transfer_timeout_seconds must be a number from 1"))
	}
	problems = append(problems, p.document.oneOf(s.Control, []string{"state", "concurrency_control"}, "cas", "off")...)
	return append(problems, p.document.oneOf(s.OnUploadFailure, []string{"state", "on_upload_failure"}, "skip", "fail")...)
}
