package schedule

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Launch asks for one run of a pipeline.
type Launch struct {
	Pipeline, Key, Trigger string
	// Timeout is 0 for none.
	Timeout time.Duration
	// Started is to be called with a name for the run, once it is under way.
	Started func(submission string)
}

// Ended is how a launch came out.
type Ended struct {
	Outcome Outcome
	Error   string
	// Cancelled is set if somebody stopped it, so that it is not tried again.
	Cancelled bool
}

// Launcher runs a pipeline to its end.
type Launcher func(Launch) (Ended, error)

// ErrLater is a launcher's error for a run that could not start now, or that a shutdown cut short. It stays owed.
var ErrLater = errors.New("the run is left for a later tick")

// Executed is a run that came to an end.
type Executed struct {
	Pipeline   string    `json:"pipeline"`
	Source     Source    `json:"source"`
	Logical    time.Time `json:"logical_ts"`
	Submission string    `json:"submission_id"`
	Outcome    Outcome   `json:"outcome"`
	ExitCode   int       `json:"exit_code"`
	Attempts   int       `json:"attempts"`
	Error      string    `json:"error,omitempty"`
}

// maxCrashes keeps a run that takes its scheduler down from doing so for ever.
const maxCrashes = 3

// honour runs a pipeline's claim until it has an outcome, or has to wait.
func (k *tick) honour(ctx context.Context, p *Pipeline, cursor *Cursor) error {
	claim, settings := cursor.Claim, p.settings()
	if claim.Submission != "" {
		if claim.Crashes++; claim.Crashes >= maxCrashes {
			return k.settle(p, cursor, Ended{Outcome: Failure, Error: fmt.Sprintf("the scheduler died %d times during this run", claim.Crashes)})
		}
	}
	launch := Launch{Pipeline: p.Name, Key: claim.Key, Trigger: ScheduleTrigger, Timeout: time.Duration(settings.TimeoutMinutes) * time.Minute}
	if claim.Source == ByWebhook {
		launch.Trigger = WebhookTrigger
	}
	launch.Started = func(submission string) {
		claim.Submission, claim.Attempts = submission, claim.Attempts+1
		_ = k.save() // the claim is on disk already, and this only describes it
	}
	for failures := 0; ; failures++ {
		ended, err := Ended{}, ErrLater
		if ctx.Err() == nil {
			ended, err = k.Launch(launch)
		}
		switch {
		case errors.Is(err, ErrLater):
			claim.Submission, k.Skipped = "", append(k.Skipped, Skipped{p.Name, Finding{Source: claim.Source, Reason: InFlight}, err.Error()})
			return k.save()
		case err != nil:
			return err
		case ended.Outcome != Failure || ended.Cancelled || failures >= settings.Retry.Max:
			return k.settle(p, cursor, ended)
		}
	}
}

func (k *tick) settle(p *Pipeline, cursor *Cursor, ended Ended) error {
	claim := cursor.Claim
	exit := map[Outcome]int{Failure: 1, Partial: 2}[ended.Outcome]
	run := Executed{p.Name, claim.Source, claim.Logical, claim.Submission, ended.Outcome, exit, claim.Attempts, ended.Error}
	if k.Executed = append(k.Executed, run); ended.Outcome == Success {
		k.succeed(cursor)
		return k.save()
	}
	cursor.Attempted, cursor.Outcome, cursor.Failures, cursor.Claim = k.Clock().UTC(), ended.Outcome, cursor.Failures+1, nil
	if err := k.Store.report(run, cursor.Failures, cursor.Attempted); err != nil {
		k.note("the incident is not on file: %v", err)
	}
	return k.save()
}

// succeed dates the success from the claim, since some tables may be from its first attempt.
func (k *tick) succeed(cursor *Cursor) {
	now := k.moment()
	cursor.Success = Span{cursor.Claim.Made, now}
	cursor.Attempted, cursor.Outcome, cursor.Failures, cursor.Claim = now, Success, 0, nil
}
