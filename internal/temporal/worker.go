package temporal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"sync"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"hubspoke/internal/diag"
	"hubspoke/internal/temporal/blobs"
	"hubspoke/internal/workers"
	"hubspoke/phases"
)

const (
	// longestTask is the most that Temporal lets a workflow task take. Rebuilding a long run is one stretch of
	// computing, so the SDK must not take it for a deadlock sooner.
	longestTask = 2 * time.Minute
	// cachedRuns bounds the states that a worker keeps in memory.
	cachedRuns = 256
	// tidyTime lets calls that have been stopped end their processes and tell the server.
	tidyTime = 10 * time.Second
)

// Worker is what an operator sets for one machine.
type Worker struct {
	Policy
	// Jobs is how many calls it makes at once, and Grace how long those may go on once it is told to stop.
	Jobs  int
	Grace time.Duration
}

// Serve drives runs and makes their calls until ctx ends.
func (w Worker) Serve(ctx context.Context, c *Cluster, progress io.Writer) error {
	policy, err := w.settle(c.address)
	if err != nil {
		return err
	}
	halt, stopCalls := context.WithCancel(context.WithoutCancel(ctx))
	defer stopCalls()
	p := &performer{
		store: c.blobs, policy: policy, halt: halt, log: log.New(progress, "", log.LstdFlags),
		heartbeat: func(ctx context.Context, token []byte) error { return c.client.RecordActivityHeartbeat(ctx, token) },
	}
	fatal := make(chan error, 1)
	worker.SetStickyWorkflowCacheSize(cachedRuns)
	polling := worker.New(c.client, c.taskQueue, worker.Options{
		MaxConcurrentActivityExecutionSize: w.Jobs,
		MaxConcurrentActivityTaskPollers:   min(w.Jobs, 4),
		DeadlockDetectionTimeout:           longestTask,
		StickyScheduleToStartTimeout:       2 * time.Second,
		WorkerStopTimeout:                  w.Grace + tidyTime,
		OnFatalError:                       func(err error) { fatal <- err },
	})
	polling.RegisterWorkflowWithOptions(newWorkflow(c.blobs), workflow.RegisterOptions{Name: workflowType})
	polling.RegisterActivityWithOptions(p.perform, activity.RegisterOptions{Name: activityType})
	if err := polling.Start(); err != nil {
		return fmt.Errorf("cannot serve %s: %w", c.server(), err)
	}
	where := "anywhere"
	if policy.Root != "" {
		where = "below " + policy.Root
	}
	p.log.Printf("Serving task queue %s of %s, with blobs in %s. Up to %d calls at once may %s %s.", c.taskQueue, c.server(), c.blobs.Dir, w.Jobs, policy.Allow, where)
	select {
	case err = <-fatal:
	case <-ctx.Done():
		p.log.Printf("Stopping. Calls under way have %s to finish, and then move to other workers.", w.Grace)
	}
	defer time.AfterFunc(w.Grace, stopCalls).Stop()
	polling.Stop()
	return err
}

// performer is the activity.
type performer struct {
	store    blobs.Store
	policy   Policy
	unpacker blobs.Unpacker
	// heartbeat goes past the SDK's own, which ends a call as soon as the server cannot be reached.
	heartbeat func(ctx context.Context, token []byte) error
	// halt ends when the worker must stop its calls.
	halt context.Context
	log  *log.Logger
}

func (p *performer) perform(ctx context.Context, o order) (blobs.Name, error) {
	ctx, cut := context.WithCancel(ctx)
	defer cut()
	defer context.AfterFunc(p.halt, cut)()
	silent := make(chan struct{})
	go p.beat(ctx, activity.GetInfo(ctx).TaskToken, min(max(o.Beat, quickestBeat), slowestBeat), cut, silent)

	folder := p.store.Folder(o.Run)
	try, machine, err := p.accept(folder, o.Parcel)
	if err != nil {
		p.say(o.Run, "a call", "refused: "+err.Error())
		return "", temporal.NewApplicationErrorWithOptions(err.Error(), refusedError, temporal.ApplicationErrorOptions{
			NonRetryable: true, Category: temporal.ApplicationErrorCategoryBenign,
		})
	}
	if outcome := findReceipt(folder, try); outcome != "" {
		return outcome, nil
	}
	// Out of touch, a call may have been given to another machine, and two that change files must not overlap.
	// One that only reads goes on, so that an outage of the server does not waste it.
	if needed, _ := powerOf(try.Worker); needed != Read {
		go func() {
			select {
			case <-silent:
				cut()
			case <-ctx.Done():
			}
		}()
	}
	event, cutOff := machine.Perform(ctx, try)
	if cutOff != nil {
		p.say(o.Run, try.ID, "stopped")
		return "", nil //nolint:nilerr // To have no outcome is this activity's result.
	}
	return p.keep(ctx, o.Run, try, event)
}

func (p *performer) accept(folder blobs.Folder, name blobs.Name) (phases.Try, workers.Machine, error) {
	try, machine, err := openParcel(folder, name, &p.unpacker)
	if err == nil {
		_, err = readManifest(folder)
	}
	if err != nil {
		return try, machine, notShared(err)
	}
	return try, machine, p.policy.admit(try.Worker, machine)
}

// keep stores an outcome. It has been paid for, so a full disk is waited out.
func (p *performer) keep(ctx context.Context, run string, try phases.Try, event phases.Event) (blobs.Name, error) {
	for {
		outcome, err := putOutcome(p.store.Folder(run), try, event)
		switch {
		case err == nil && event.Failed != nil:
			p.say(run, try.ID, "failed: "+string(event.Failed.Kind))
			return outcome, nil
		case err == nil:
			p.say(run, try.ID, "answered")
			return outcome, nil
		case ctx.Err() != nil || errors.Is(err, fs.ErrNotExist):
			return "", err
		}
		p.say(run, try.ID, "cannot store the outcome yet: "+err.Error())
		select {
		case <-time.After(slowestBeat):
		case <-ctx.Done():
		}
	}
}

// beat tells the server that the call is alive, cuts it off if the server no longer wants it, and reports a silence
// so long that the server may have given up on it.
func (p *performer) beat(ctx context.Context, token []byte, every time.Duration, cut func(), silent chan<- struct{}) {
	silence := time.AfterFunc(lostAfter, sync.OnceFunc(func() { close(silent) }))
	defer silence.Stop()
	for ticker := time.NewTicker(every); ; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		limited, cancel := context.WithTimeout(ctx, slowestBeat)
		err := p.heartbeat(limited, token)
		cancel()
		if _, gone := errors.AsType[*serviceerror.NotFound](err); gone || temporal.IsCanceledError(err) {
			cut()
		} else if err == nil {
			silence.Reset(lostAfter)
		}
	}
}

func (p *performer) say(run, call, what string) {
	p.log.Print(diag.OneLine(run + " " + call + ": " + what))
}
