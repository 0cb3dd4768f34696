package temporal

import (
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"hubspoke/internal/temporal/blobs"
	"hubspoke/phases"
)

const (
	// lostAfter is how long a machine may be silent before its calls move.
	lostAfter = 15 * time.Second
	// Heartbeats carry cancellation, so they are frequent; but each is a write to the one workflow, so a wide
	// window spaces them out.
	quickestBeat, slowestBeat = time.Second, 5 * time.Second
	beatsPerSecond            = 50
	// refusedError is the type of an activity's error if the machine would not start the call.
	refusedError = "refused"
)

// order is the activity's argument. Its result is the name of the outcome, or "" if the try was cut off.
type order struct {
	Run    string        `json:"run"`
	Parcel blobs.Name    `json:"parcel"`
	Beat   time.Duration `json:"beat_ns"`
}

type launched struct {
	workflow.Future
	try phases.Try
}

func (f *flow) launch(try phases.Try, parcel blobs.Name) {
	ctx := workflow.WithActivityOptions(f.calls, workflow.ActivityOptions{
		// The worker keeps the try's own time limit; this one only catches a worker that does not.
		StartToCloseTimeout: try.Delay + try.Timeout + time.Minute,
		HeartbeatTimeout:    lostAfter,
		WaitForCancellation: true,
		// Each try is paid for, so only the engine may repeat one.
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
		Summary:     try.Phase + "/" + try.Worker.Name,
	})
	beat := time.Duration(len(f.underWay)) * time.Second / beatsPerSecond
	f.underWay = append(f.underWay, launched{workflow.ExecuteActivity(ctx, activityType, order{f.run.ID, parcel, beat}), try})
}

// collect applies the outcomes of the tries that have ended.
func (f *flow) collect() error {
	var ended, still []launched
	for _, l := range f.underWay {
		if l.IsReady() {
			ended = append(ended, l)
		} else {
			still = append(still, l)
		}
	}
	f.underWay = still
	for _, l := range ended {
		if err := f.record(l); err != nil {
			return fmt.Errorf("record call %s: %w", l.try.ID, err)
		}
	}
	return nil
}

func (f *flow) record(l launched) error {
	var outcome blobs.Name
	failure := l.Get(f.ctx, &outcome)
	if refusal, ok := errors.AsType[*temporal.ApplicationError](failure); ok && refusal.Type() == refusedError {
		return f.apply(phases.Event{Failed: &phases.Failed{Call: l.try.ID, Kind: phases.Refused, Message: refusal.Message()}}, "")
	}
	if failure != nil && !temporal.IsCanceledError(failure) {
		if err := workflow.ExecuteLocalActivity(f.ctx, f.scribe.receipt, l.try).Get(f.ctx, &outcome); err != nil {
			return err
		}
	}
	message := "its worker was stopped"
	timeout, timedOut := errors.AsType[*temporal.TimeoutError](failure)
	switch {
	case outcome != "":
		event, err := blobs.GetJSON[phases.Event](f.scribe.folder, outcome)
		insist(err)
		return f.apply(event, outcome)
	case f.calls.Err() != nil:
		return nil //nolint:nilerr // As after Ctrl-C on one machine, resuming starts it again.
	case timedOut && !timeout.HasLastHeartbeatDetails():
		// It was handed to a machine that had gone already, and no try begins before its first heartbeat.
		f.due = append(f.due, l.try)
		return nil
	case timedOut:
		message = "its machine stopped answering"
	case failure != nil:
		message = failure.Error()
	}
	return f.apply(phases.Event{Failed: &phases.Failed{Call: l.try.ID, Kind: phases.Lost, Message: message}}, "")
}
