package patterns

import "hubspoke/patterns/expression"

// PromisedTypes returns what the checker takes each phase's output to be, and what it lets an expression at the
// end of the plan's own pattern see.
func PromisedTypes(plan *Plan) (outputs map[*Phase]expression.Type, names expression.Fields) {
	subpatterns := map[*Pattern]map[string]*Pattern{}
	for _, pattern := range plan.Patterns() {
		subpatterns[pattern] = plan.Subpatterns
	}
	types := newOutputTypes(subpatterns)
	types.ofPattern(plan.Pattern)
	outputs, names = map[*Phase]expression.Type{}, expression.Fields{}
	for phase, output := range types.known {
		outputs[phase] = output.value
	}
	for _, phase := range plan.Phases {
		types.export(names, phase, false)
	}
	return outputs, names
}
