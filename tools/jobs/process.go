package jobs

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"rocky/tools/api"
)

// killDelay is how long a cancelled command has to roll back before it is killed.
const killDelay = 30 * time.Second

// process is a job under way. The runner's lock guards its job.
type process struct {
	runner *Runner
	store  records
	lock   *flock.Flock
	job    Job
	cancel context.CancelFunc
	ended  chan struct{}
}

func (p *process) run(ctx context.Context, argv []string) {
	defer p.cancel()
	runtime.LockOSThread() // Linux takes the end of the thread that started a process for its parent's
	defer runtime.UnlockOSThread()
	var stdout bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env, cmd.Stdout, cmd.WaitDelay, cmd.SysProcAttr = p.runner.Env, &stdout, killDelay, ownGroup()
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	events, stderr := io.Pipe()
	cmd.Stderr = stderr
	said := make(chan string)
	go func() { said <- p.follow(events) }()
	err := cmd.Run()
	_ = stderr.Close() // a pipe's never fails

	complaint := <-said
	_, job := p.runner.running(p.job.ID)
	job.conclude(stdout.Bytes(), complaint, err, cmd.ProcessState != nil && cmd.ProcessState.Success())
	if job.Cancelled = ctx.Err() != nil && job.State == Failed; job.Cancelled {
		job.Error = "cancelled"
	}
	if p.store.write(job) == nil { // otherwise it reads as interrupted, and the run's own history has the outcome
		_ = os.Remove(p.lock.Path())
	}
	_ = p.lock.Close()
	p.store.trim()

	p.runner.mu.Lock()
	defer p.runner.mu.Unlock()
	delete(p.runner.active, job.ID)
	job.Result = nil
	p.runner.Changed(job)
	close(p.ended)
}

// follow counts the command's events, and returns the first thing else that it said.
func (p *process) follow(stderr io.Reader) (said string) {
	defer io.Copy(io.Discard, stderr) //nolint:errcheck // past a line that is too long, the command must still not block
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		var event api.RunEvent
		if json.Unmarshal(lines.Bytes(), &event) != nil || event.Event == "" {
			said = cmp.Or(said, strings.TrimSpace(lines.Text()))
			continue
		}
		p.runner.mu.Lock()
		p.job.note(event)
		job := p.job
		p.runner.Changed(job)
		p.runner.mu.Unlock()
		if event.RunID != "" {
			_ = p.store.write(job) // so that a job which outlives its server still leads to its run
		}
	}
	return said
}

func (j *Job) note(event api.RunEvent) {
	switch j.Progress.Last = event.Model; event.Event {
	case "started":
		j.RunID, j.Progress.Total = event.RunID, j.Progress.Built+j.Progress.Failed+event.Models // sources were loaded before it
	case "built":
		j.Progress.Built++
	case "failed":
		j.Progress.Failed++
	}
}

// outcome is what the documents of the three commands, and of their failure, say of how they ended.
type outcome struct {
	PlanID  string           `json:"plan_id"`
	Message string           `json:"message"`
	Errors  []api.TableError `json:"errors"`
	Result  *outcome         `json:"result"`
}

func (o *outcome) failure() string {
	switch {
	case o.Result != nil:
		return o.Result.failure()
	case len(o.Errors) > 0:
		return o.Errors[0].Error
	}
	return o.Message
}

func (j *Job) conclude(printed []byte, complaint string, err error, succeeded bool) {
	var document outcome
	if json.Unmarshal(printed, &document) == nil {
		j.Result, j.PlanID = bytes.TrimSpace(printed), document.PlanID
	}
	if j.State, j.Finished = Succeeded, time.Now().UTC(); !succeeded {
		j.State, j.Error = Failed, cmp.Or(document.failure(), strings.TrimSuffix(err.Error()+": "+complaint, ": "))
	}
}
