package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"rocky/artifacts/diag"
	"rocky/tools/api"
	"rocky/tools/jobs"
	"rocky/tools/workspace"
)

// ErrorEnvelope is the body of every failure.
type ErrorEnvelope struct {
	Code       string `json:"code"`
	Message    string `json:"message"`
	Hint       string `json:"remediation_hint,omitempty"`
	RunningJob string `json:"running_job_id,omitempty"`

	status int
}

func (e *ErrorEnvelope) Error() string { return e.Message }

func refuse(status int, code, message, hint string) *ErrorEnvelope {
	return &ErrorEnvelope{Code: code, Message: message, Hint: hint, status: status}
}

func badRequest(message string) error {
	return refuse(http.StatusBadRequest, "bad_request", message, "see GET "+prefix+"/openapi.json")
}

func envelopeOf(err error) *ErrorEnvelope {
	if refusal, is := errors.AsType[*ErrorEnvelope](err); is {
		return refusal
	}
	if missing, is := errors.AsType[api.NotFound](err); is {
		return refuse(http.StatusNotFound, missing.Kind+"_not_found", err.Error(), "")
	}
	if busy, is := errors.AsType[jobs.BusyError](err); is {
		return &ErrorEnvelope{"mutation_in_progress", err.Error(), "wait for that job, or cancel it", busy.Running, http.StatusConflict}
	}
	if _, is := errors.AsType[*http.MaxBytesError](err); is {
		return refuse(http.StatusRequestEntityTooLarge, "payload_too_large", "the body is over "+strconv.Itoa(maxBody)+" bytes", "")
	}
	switch _, misconfigured := errors.AsType[diag.List](err); {
	case errors.Is(err, jobs.ErrNoJob):
		return refuse(http.StatusNotFound, "job_not_found", err.Error(), "see GET "+prefix+"/jobs")
	case errors.Is(err, jobs.ErrTooMany), errors.Is(err, jobs.ErrClosing):
		return refuse(http.StatusServiceUnavailable, "engine_busy", err.Error(), "try again")
	case misconfigured, errors.Is(err, workspace.ErrNoProject):
		return refuse(http.StatusInternalServerError, "config_invalid", err.Error(), "run `rocky validate`")
	}
	return refuse(http.StatusInternalServerError, "internal_error", err.Error(), "")
}

// encode gives the bytes that the command line prints in a pipe.
func encode(document any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(document)
	return text.Bytes(), err
}

// send answers with a JSON body, or with the envelope of an error.
func send(w http.ResponseWriter, status int, body []byte, err error) {
	if err != nil {
		envelope := envelopeOf(err)
		status = envelope.status
		body, _ = encode(envelope) // it holds only strings
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client has gone
}

func fail(w http.ResponseWriter, err error) { send(w, 0, nil, err) }

// decode reads a request's JSON. No body is an empty object, and a field that is not known is ignored.
func decode[T any](r *http.Request) (body T, err error) {
	text, err := io.ReadAll(r.Body)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return body, err
	}
	if err := json.Unmarshal(text, &body); err != nil {
		return body, badRequest("the body is not the JSON that this route takes: " + err.Error())
	}
	return body, nil
}
