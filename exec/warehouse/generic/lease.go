package generic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"rocky/emit"
	"rocky/exec/adapter"
	"rocky/parse/ident"
	"rocky/plan"
)

// lease is a view that names the run which may write, and until when. Only one CREATE VIEW of a name succeeds,
// in every warehouse. The run renews it as it goes, so that of a killed run ends by itself.
type lease struct {
	*session
	view    ident.Table
	stop    context.CancelFunc
	stopped chan struct{}
	taken   atomic.Bool // by another run
}

const (
	leaseTerm = 2 * time.Minute
	// abandonedAfter is the age at which what a session has built aside is taken for that of one that was killed.
	abandonedAfter = 24 * time.Hour
)

var errLeaseLost = errors.New("this run could not renew its lease on the warehouse, and another run has taken it")

func (w *Warehouse) acquire(ctx context.Context) (*lease, error) {
	s, err := w.connect(ctx)
	if err != nil {
		return nil, err
	}
	l := &lease{session: s, view: w.Dialect.Own("lease_v1"), stopped: make(chan struct{})}
	if err := l.take(ctx, time.Now().Add(w.Patience)); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	l.clearAbandoned(ctx)
	ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	go l.renew(ctx)
	return l, nil
}

func (l *lease) definition(prefix string) string {
	return prefix + " SELECT " + l.w.Dialect.Syntax().String(fmt.Sprint(l.tag, " ", time.Now().Add(leaseTerm).Unix())) + " AS holder"
}

func (l *lease) read(ctx context.Context) (holder string, ends time.Time, err error) {
	rows, err := l.conn.Query(ctx, emit.AllOf(l.view, l.w.Dialect.Syntax()))
	if err != nil || len(rows.Values) == 0 {
		return "", ends, err
	}
	holder, seconds, _ := strings.Cut(adapter.Text(rows.Values[0][0]), " ")
	unix, _ := strconv.ParseInt(seconds, 10, 64) // one that makes no sense has ended
	return holder, time.Unix(unix, 0), nil
}

func (l *lease) take(ctx context.Context, deadline time.Time) error {
	d := l.w.Dialect
	for unreadable := 0; ; {
		_, refused := l.Exec(ctx, l.definition(d.Create(l.view, plan.View)))
		holder, ends, err := l.read(ctx)
		switch {
		case holder == l.tag:
			return nil
		case err != nil: // it was released just now, or else nothing can be made here
			if unreadable++; unreadable == 2 {
				return l.w.Settings.Redact(cmp.Or(refused, err))
			}
		case time.Now().After(ends):
			if _, err := l.Exec(ctx, d.Discard(l.view, plan.View)); err != nil {
				return err
			}
		case time.Now().After(deadline):
			return fmt.Errorf("another run is writing to it; wait for that run to end. If it was killed, its lease ends in %s, or drop the view %s", time.Until(ends).Round(time.Second), l.view)
		default:
			time.Sleep(500 * time.Millisecond)
		}
	}
}

// renew goes on past a failure: the lease is lost only once another run has it.
func (l *lease) renew(ctx context.Context) {
	defer close(l.stopped)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(leaseTerm / 4):
		}
		if holder, _, err := l.read(ctx); err == nil && holder != l.tag {
			l.taken.Store(true)
			return
		}
		first, prefix := l.w.Dialect.Overwrite(l.view, plan.View)
		_ = l.Transact(ctx, func() error { return l.all(ctx, append(first, l.definition(prefix))) })
	}
}

func (l *lease) lost() error {
	if l != nil && l.taken.Load() {
		return errLeaseLost
	}
	return nil
}

func (l *lease) release() error {
	if l == nil {
		return nil
	}
	l.stop()
	<-l.stopped
	holder, _, err := l.read(context.Background())
	if holder == l.tag {
		_, err = l.Exec(context.Background(), l.w.Dialect.Discard(l.view, plan.View))
	}
	return errors.Join(err, l.Close())
}

// clearAbandoned does what it can: nothing rests on it.
func (l *lease) clearAbandoned(ctx context.Context) {
	relations, _ := l.relations(ctx, l.view.Catalog, []ident.Table{{Catalog: l.view.Catalog, Schema: l.view.Schema}})
	for _, relation := range slices.DeleteFunc(relations, func(r plan.Existing) bool { return r.Name.Schema != l.view.Schema }) {
		if began, isStaged := stagedAt(relation.Name.Name); isStaged && time.Since(began) > abandonedAfter {
			_, _ = l.Exec(ctx, l.w.Dialect.Discard(relation.Name, relation.Kind))
		}
	}
}
