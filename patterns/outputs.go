package patterns

import (
	"slices"

	"hubspoke/patterns/expression"
	"hubspoke/patterns/schema"
)

// outputTypes works out what later phases and expressions see of each phase. It mirrors the values that
// package phases builds.
type outputTypes struct {
	subpatterns map[*Pattern]map[string]*Pattern
	known       map[*Phase]output
	ofPatterns  map[*Pattern]expression.Type
	ofResults   map[*schema.Schema]expression.Type
	standard    expression.Type
}

// output is the type of a phase's value, and of the results that it adds to a group around it.
type output struct {
	value   expression.Type
	results expression.Type
}

var (
	text     = expression.Of(expression.String)
	texts    = expression.ListOf(text)
	number   = expression.Of(expression.Number)
	verdict  = expression.OneOf(Pass, FailVerdict)
	anything = expression.Type{}
	noResult = expression.Of(expression.List)
)

func newOutputTypes(subpatterns map[*Pattern]map[string]*Pattern) *outputTypes {
	return &outputTypes{
		subpatterns: subpatterns, known: map[*Phase]output{}, ofPatterns: map[*Pattern]expression.Type{},
		ofResults: map[*schema.Schema]expression.Type{}, standard: expression.TypeOf(plainResult().Shape),
	}
}

// ofPattern records the outputs of all a pattern's phases, and returns the type of the last that runs.
func (o *outputTypes) ofPattern(pattern *Pattern) expression.Type {
	if pattern == nil || len(pattern.Phases) == 0 {
		return anything
	}
	if known, done := o.ofPatterns[pattern]; done {
		return known
	}
	byID := map[string]*Phase{}
	for phase := range All(pattern.Phases...) {
		byID[phase.ID] = phase
	}
	mayBeLast := []expression.Type{expression.ObjectOf(expression.Fields{})}
	for _, phase := range pattern.Phases {
		o.record(pattern, byID, phase, Fail)
		if phase.If == "" {
			mayBeLast = nil
		}
		mayBeLast = append(mayBeLast, o.known[phase].value)
	}
	o.ofPatterns[pattern] = expression.Union(mayBeLast...)
	return o.ofPatterns[pattern]
}

func (o *outputTypes) record(pattern *Pattern, byID map[string]*Phase, phase *Phase, onError Outcome) {
	onError = phase.Within(Policy{OnError: onError}).OnError
	gathered := []expression.Type{noResult}
	for _, inner := range phase.Body {
		o.record(pattern, byID, inner, onError)
		gathered = append(gathered, o.known[inner].results)
	}
	for _, source := range phase.Sources {
		if known, earlier := o.known[byID[source.ID]]; earlier && phase.Verb != Escalate {
			gathered = append(gathered, known.results)
		}
	}
	for _, name := range phase.To {
		gathered = append(gathered, o.asResults(o.ofResult(pattern.Workers[name])))
	}
	results := expression.Union(gathered...)
	out := output{results: results}
	switch {
	case phase.Verb == Gate:
		out.value = expression.ObjectOf(expression.Fields{"choice": expression.OneOf(phase.Decision.Names()...), "comment": text})
		if phase.Decision.Choices == nil {
			out.value.Fields["choice"] = text
		}
	case phase.Verb == Subpattern:
		out = o.ofAnswer(phase, o.ofPattern(o.subpatterns[pattern][phase.Pattern]), onError)
	case phase.Verb == Swarm:
		out = o.ofAnswer(phase, o.standard.With(swarmOutput()), onError)
	case phase.Worker != "":
		out = o.ofAnswer(phase, o.ofResult(pattern.Workers[phase.Worker]), onError)
	case phase.Verb == Parallel:
		out.value = o.group(results)
	case phase.Verb == Escalate:
		out.value = o.group(results).With(expression.Fields{"not_followed": notFollowed()})
	case phase.Verb == Synthesize:
		out.value = o.merged(results)
	case phase.Verb == Rollup:
		section := expression.ObjectOf(expression.Fields{"phase": text, "output": anything})
		out.value = o.merged(results).With(expression.Fields{"sections": expression.ListOf(section), "not_followed": notFollowed()})
		delete(out.value.Fields, "results")
	case phase.Verb == Cycle:
		out.value = o.ofCycle(phase)
	}
	o.known[phase] = out
}

func (o *outputTypes) ofResult(worker *Worker) expression.Type {
	if worker == nil || worker.Result == nil {
		return anything
	}
	if _, done := o.ofResults[worker.Result]; !done {
		o.ofResults[worker.Result] = expression.TypeOf(worker.Result.Shape)
	}
	return o.ofResults[worker.Result]
}

// ofAnswer is the output of a phase that one worker or sub-pattern answers, once or for each item.
func (o *outputTypes) ofAnswer(phase *Phase, answer expression.Type, onError Outcome) output {
	results := o.asResults(answer)
	switch {
	case phase.Each != "":
		return output{o.group(results), results}
	case onError == Continue:
		return output{expression.Union(answer, o.standard.With(expression.Fields{"missing": texts})), results}
	}
	return output{answer, results}
}

func (o *outputTypes) asResults(answer expression.Type) expression.Type {
	return expression.ListOf(answer.With(expression.Fields{"worker": text, "item": anything, "verdict": verdict}))
}

func (o *outputTypes) group(results expression.Type) expression.Type {
	// A worker may give its findings more fields than the standard ones.
	findings := o.standard.Fields["findings"]
	if own := results.Element().Fields["findings"]; own.Kind == expression.List {
		findings = expression.ListOf(own.Element())
	}
	return o.standard.With(expression.Fields{"results": results, "findings": findings, "missing": texts})
}

func (o *outputTypes) merged(results expression.Type) expression.Type {
	group := o.group(results)
	side := expression.ObjectOf(expression.Fields{"says": text, "sources": texts})
	return group.With(expression.Fields{
		"findings":       expression.ListOf(group.Fields["findings"].Element().With(expression.Fields{"sources": texts})),
		"contradictions": expression.ListOf(expression.ObjectOf(expression.Fields{"about": text, "sides": expression.ListOf(side)})),
	})
}

func notFollowed() expression.Type {
	return expression.ListOf(expression.ObjectOf(expression.Fields{"worker": text, "from": text, "reason": text, "why": text}))
}

func (o *outputTypes) ofCycle(cycle *Phase) expression.Type {
	fields := expression.Fields{"verdict": verdict}
	if cycle.Stop.Unresolved == Ask {
		fields["choice"], fields["comment"] = expression.OneOf(cycle.Question().Names()...).OrNil(), text.OrNil()
	}
	inner := expression.Fields{}
	o.exportInner(inner, cycle, false)
	for _, step := range cycle.Body {
		fields[step.ID] = inner[step.ID]
	}
	fields["rounds"] = number
	fields["stopped_by"] = expression.OneOf(StoppedByAllPass, StoppedByExit, StoppedByRepeated, StoppedByMaxRounds)
	return expression.ObjectOf(fields)
}

// export adds a phase, and those inside it, to the names that later phases see.
func (o *outputTypes) export(names expression.Fields, phase *Phase, maybeSkipped bool) {
	maybeSkipped = maybeSkipped || phase.If != ""
	if value := o.known[phase].value; phase.ID != "" {
		value.Nullable = maybeSkipped
		names[phase.ID] = value
	}
	o.exportInner(names, phase, maybeSkipped)
}

func (o *outputTypes) exportInner(names expression.Fields, phase *Phase, maybeSkipped bool) {
	certain := len(phase.Body)
	if phase.Verb == Cycle {
		certain = certainSteps(phase)
	}
	for i, inner := range phase.Body {
		o.export(names, inner, maybeSkipped || i >= certain)
	}
}

// certainSteps returns how many steps of its last round a cycle has taken, at least, if the run goes on past it.
func certainSteps(cycle *Phase) int {
	goesOnUnresolved := cycle.Stop.Unresolved != Fail
	ends := []int{cycle.StepWith(cycle.Stop.AllPass)}
	if goesOnUnresolved {
		ends = append(ends, cycle.RepeatedStep())
	}
	for i, step := range cycle.Body {
		if slices.Contains(ends, i) || step.MayChoose(Exit) || goesOnUnresolved && step.MayChoose(Repeat) {
			return i + 1
		}
	}
	return len(cycle.Body)
}
