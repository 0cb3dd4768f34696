package phases

import (
	"cmp"
	"fmt"

	"hubspoke/internal/jsonvalue"
	"hubspoke/patterns"
)

func (s *State) gate(p *patterns.Phase, f frame, finish then) {
	node, decision := f.parent, p.Decision
	decide := func(decided Decided) {
		node.Decided = &decided
		end := follow(node, decision, decided)
		end.output, end.seen = &Output{Value: jsonvalue.Object{"choice": decided.Choice, "comment": decided.Comment}}, f.seen
		if end.signal == patterns.Fail {
			node.seen = f.seen
		}
		finish(end)
	}
	switch decision.By {
	case patterns.Human:
		s.ask(decision, f, decide)
	case patterns.Condition:
		holds, err := s.holds(decision.Test, f)
		if err != nil {
			finish(failure(node, err))
			return
		}
		decide(Decided{Choice: verdictOf(holds)})
	case patterns.LLM:
		// With no choice there is no way on, so a lost judge always fails the run.
		f.policy.OnError = patterns.Fail
		extra := jsonvalue.Object{"ask": decision.Ask, "choices": jsonvalue.List(decision.Names())}
		s.call(callSpec{worker: p.Worker, decision: decision, extra: extra}, f, func(end ending) {
			if end.signal != "" {
				finish(end)
				return
			}
			text := func(field string) string { return jsonvalue.Field[string](end.output.Value, field) }
			decide(Decided{Choice: text("choice"), Comment: cmp.Or(text("comment"), text("summary")), Origin: node.Children[0].Call.Origin})
		})
	}
}

// ask puts a question to a person.
func (s *State) ask(decision *patterns.Decision, f frame, answered func(Decided)) {
	node := f.parent
	node.Status = Waiting
	node.Question = &Question{ID: node.ID(), Phase: node.Name, Decision: decision, Input: f.input, About: f.seen, Node: node, then: answered}
	s.gates.open(node.Question)
}

// follow returns the signal that a choice gives.
func follow(node *Node, decision *patterns.Decision, decided Decided) ending {
	switch outcome := decision.Then(decided.Choice); {
	case outcome == patterns.Abort && decision.By == patterns.Condition:
		return failure(node, fmt.Errorf("%s is %t", decision.Test, decided.Choice == patterns.Pass))
	case outcome == patterns.Abort:
		return failure(node, fmt.Errorf("the choice %q ends the run", decided.Choice))
	case outcome == patterns.Continue:
		return ending{}
	default:
		return ending{signal: outcome, reason: fmt.Sprintf("%s chose %q", node.Name, decided.Choice)}
	}
}
