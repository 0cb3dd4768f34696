package temporal

import (
	"context"
	"errors"
	"io/fs"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"hubspoke/internal/diag"
	"hubspoke/internal/temporal/blobs"
	"hubspoke/internal/workers"
	"hubspoke/phases"
)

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
	pulse := &pulse{
		send:  func(ctx context.Context) error { return p.heartbeat(ctx, activity.GetInfo(ctx).TaskToken) },
		every: min(max(o.Beat, quickestBeat), slowestBeat), cut: cut, begun: make(chan struct{}),
	}
	go pulse.keep(ctx)
	select {
	case <-pulse.begun:
	case <-ctx.Done():
		return "", nil
	}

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
	needed, _ := powerOf(try.Worker)
	pulse.harmless.Store(needed == Read)
	event, cutOff := machine.Perform(ctx, try)
	if cutOff != nil {
		p.say(o.Run, try.ID, "stopped")
		return "", nil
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

func (p *performer) say(run, call, what string) {
	p.log.Print(diag.OneLine(run + " " + call + ": " + what))
}

// pulse tells the server that a try is alive, and cuts it off once the server no longer wants it.
type pulse struct {
	send  func(context.Context) error
	every time.Duration
	cut   func()
	// begun is closed when the server has first agreed, so a machine that wakes up starts nothing that has moved.
	begun chan struct{}
	// harmless marks a try that only reads. It goes on while the server is out of reach, so that an outage does
	// not waste it. Any other ends by the time it may be given to another machine, since the two must not overlap.
	harmless atomic.Bool
}

func (p *pulse) keep(ctx context.Context) {
	silence := time.AfterFunc(lostAfter, func() {
		if !p.harmless.Load() {
			p.cut()
		}
	})
	defer silence.Stop()
	begin := sync.OnceFunc(func() { close(p.begun) })
	for ticker := time.NewTicker(p.every); ctx.Err() == nil; {
		limited, cancel := context.WithTimeout(ctx, slowestBeat)
		err := p.send(limited)
		cancel()
		if isNotFound(err) || temporal.IsCanceledError(err) {
			p.cut()
		} else if err == nil {
			silence.Reset(lostAfter)
			begin()
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}
