package constraints

import (
	"strings"

	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/lazy"
	"hubspoke/internal/text/yamltree"
)

const (
	refusingVerdict = `(ok\W{1,5}false|decision\W{1,5}block|\b(block|reject)\b)`
	passingVerdict  = `(ok\W{1,5}true|\bapprove|\b(allow|let)\b[^.]{0,25}\b(stop|finish|end))`
	answerWith      = `(respond|return|answer|reply|output|say)\b[^.\n]{0,25}`
	// anyStop follows a verb that is about every stop, and not about some kind of work.
	anyStop = `( (the |every |any )?stop(ping)?\b| and\b| with\b|\s*([.,;\n]|$))`
)

var (
	// alwaysRefuses matches an order to refuse every stop, up to the end of its sentence.
	alwaysRefuses = lazy.Regexp(`(?i)(^|[.\n]\s*)(you (must|should) )?(always (` + answerWith + refusingVerdict + `|(block|reject)` + anyStop +
		`)|never (` + answerWith + passingVerdict + `|(approve|allow)` + anyStop + `|(allow|let) [\w ]{1,16} (stop|finish)\b))[^.\n]*`)
	// neverSatisfied matches a prompt that tells the judge that it will find a fault each time.
	neverSatisfied = lazy.Regexp(`(?i)\bthere('s| is) always (room|something|more)|\b(can|could) always be (improved|better)|` +
		`\balways (find|name|identify) (at least|something)|\bnever (good enough|be satisfied)`)
	refuses, passes = lazy.Regexp(`(?i)` + refusingVerdict), lazy.Regexp(`(?i)` + passingVerdict)
	hasCondition    = lazy.Regexp(`(?i)\b(if|when|unless|until|while|without|before|otherwise|that|which)\b`)
	reasonField     = lazy.Regexp(`"reason"\s*:\s*"[^"]*"`)
)

// checkEndlessPrompt reports a prompt that leaves its judge no way to let the turn end.
func checkEndlessPrompt(p *pass, prompt *yamltree.Node) (reported bool) {
	text := prompt.Text
	if strings.Contains(text, "stop_hook_active") {
		return false
	}
	// The reason that the judge is to give is no part of the order.
	text = reasonField().ReplaceAllString(text, "")
	order := alwaysRefuses().FindString(text)
	isEndless := order != "" && !hasCondition().MatchString(strings.ReplaceAll(order, "so that", "")) ||
		neverSatisfied().MatchString(text) && refuses().MatchString(text)
	if !isEndless || passes().MatchString(strings.Replace(text, order, "", 1)) {
		return false
	}
	p.report(endlessBlock, prompt.Range(), "this prompt has its judge refuse every stop, so the turn cannot end by itself").
		fix(`tell it to answer {"ok": true} when stop_hook_active is true`).as(diag.Warning).on(p.Holds(StopPromptRepeats)).about(prompt.Text)
	return true
}
