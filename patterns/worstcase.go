package patterns

import (
	"cmp"
	"math"
)

// WorstCase is the most that a run of a plan can call. A count that overflows stays at math.MaxInt.
type WorstCase struct {
	Calls int `json:"calls"`
	// ModelCalls are those of Calls that cost money.
	ModelCalls int `json:"model_calls"`
	// Tries counts each call with all its retries, as budget.calls does.
	Tries int `json:"tries"`
}

// WorstCase takes every `if`, fills every `each` and runs every cycle to its last round.
func (p *Plan) WorstCase() WorstCase {
	counter := callCounter{plan: p, known: map[subpatternUse]WorstCase{}}
	return counter.sum(p.Pattern, p.Phases, DefaultPolicy())
}

// Limits returns the plan's budget, with the default cap on money if it names none.
func (p *Plan) Limits() Budget {
	budget := p.Budget
	budget.USD = cmp.Or(budget.USD, DefaultUSD)
	return budget
}

type subpatternUse struct {
	name    string
	retries int
}

type callCounter struct {
	plan  *Plan
	known map[subpatternUse]WorstCase
}

func (c callCounter) sum(pattern *Pattern, phases []*Phase, outer Policy) WorstCase {
	var total WorstCase
	for _, phase := range phases {
		policy := phase.Within(outer)
		once := c.sum(pattern, phase.Body, policy)
		for _, name := range phase.WorkerNames() {
			if worker := pattern.Workers[name]; worker != nil {
				once = once.plus(oneCall(worker, policy), 1)
			}
		}
		if phase.Swarm != nil {
			// Any of its workers could take every call that the team has.
			once = WorstCase{}.plus(WorstCase{1, min(once.ModelCalls, 1), 1 + *policy.Retries}, phase.Swarm.Limits.Calls)
		}
		if phase.Verb == Subpattern {
			use := subpatternUse{phase.Pattern, *policy.Retries}
			if _, counted := c.known[use]; !counted {
				sub := c.plan.Subpatterns[phase.Pattern]
				c.known[use] = c.sum(sub, sub.Phases, policy)
			}
			once = c.known[use]
		}
		times := max(phase.MaxItems, 1)
		if phase.Verb == Cycle {
			times = phase.Stop.MaxRounds
		}
		total = total.plus(once, times)
	}
	return total
}

func oneCall(worker *Worker, policy Policy) WorstCase {
	call := WorstCase{Calls: 1, Tries: 1 + *policy.Retries}
	if worker.Kind == PromptWorker {
		call.ModelCalls = 1
	}
	return call
}

func (w WorstCase) plus(other WorstCase, times int) WorstCase {
	add := func(a, b int) int {
		if b > (math.MaxInt-a)/times {
			return math.MaxInt
		}
		return a + b*times
	}
	return WorstCase{add(w.Calls, other.Calls), add(w.ModelCalls, other.ModelCalls), add(w.Tries, other.Tries)}
}
