package phases

import (
	"fmt"
	"strconv"

	"hubspoke/patterns"
)

// work is what `run` or `pattern` does once. Under `each`, segment tells one item's work from another's.
type work func(p *patterns.Phase, f frame, segment string, done then)

func (s *State) onceOrEach(p *patterns.Phase, f frame, do work, finish then) {
	if p.Each == "" {
		do(p, f, "", finish)
		return
	}
	value, err := s.evaluate(p.Each, f)
	items, isList := value.([]any)
	switch {
	case err != nil:
	case !isList:
		err = fmt.Errorf("each needs a list, but %s gave %s", p.Each, Label(value))
	case len(items) > p.MaxItems:
		err = fmt.Errorf("%s has %d items, but max_items is %d", p.Each, len(items), p.MaxItems)
	case p.Verb == patterns.Run && !s.hasRoom(f.parent, len(items), len(items)):
		return
	}
	if err != nil {
		finish(failure(f.parent, err))
		return
	}
	join(len(items), func(i int, done then) {
		if !s.hasRoom(f.parent, 1, 0) {
			return
		}
		f.item, f.hasItem, f.itemLabel = items[i], true, Label(items[i])
		do(p, f, "["+strconv.Itoa(i+1)+"]", done)
	}, finish)
}

func (s *State) run(p *patterns.Phase, f frame, segment string, done then) {
	s.call(callSpec{worker: p.Worker, prefix: segment, specialists: p.Specialists}, f, done)
}
