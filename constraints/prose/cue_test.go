package prose

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFirstLookLosesNoOrder(t *testing.T) {
	phrases := []string{
		"Use the Agent tool", "launch the taster agent", "Spawn one subagent per loaf.", "Delegate to `taster`", "Task: dough-mixer",
		"Launch in parallel:", "**Delegation**", "Delegation", "Delegated by the hub. Delegate these:", "`taster` → verdict", "oven-keeper",
		"Do not", "The caller will", "Weigh it,", "It is done.", "Step 2", "call `taster`", "ask @taster", "no", "is it so?",
		"taster の起動", "サブエージェントに、 味見を依頼する。", "次を起動:", "しない",
	}
	joints := []string{
		" ", " ", "\n", "\n", "\r\n", "\n\n", "\n\n", "\n  ", "\n- ", "\n* ", "\n1. ", "\n2) ", "\n> ", "\n## ", "\n- ### ", " ##\n", " | ", "\n|",
		"\n```\n", "\n```go\n", "\n> ```go\n", "\n- ```\n", "\n├─ ",
		"<step>", "</step>\n", "\n<delegation>\n", "\n</delegation>\n", "<!-- ", " -->", "**",
	}
	random := rand.New(rand.NewPCG(1, 2))
	withOrders, passedOver := 0, 0
	for range 20_000 {
		var text strings.Builder
		for range 1 + random.IntN(4) {
			text.WriteString(joints[random.IntN(len(joints))])
			for i, word := range strings.Fields(phrases[random.IntN(len(phrases))]) {
				if i > 0 {
					text.WriteByte("     \n"[random.IntN(6)])
				}
				text.WriteString(word)
			}
		}
		mayOrder := foreman.mayOrder(text.String())
		if len(foreman.inBlocks(text.String(), member)) > 0 {
			withOrders++
			require.True(t, mayOrder, "%q", text.String())
		} else if !mayOrder {
			passedOver++
		}
	}
	require.Greater(t, withOrders, 2000)
	require.Greater(t, passedOver, 2000)
}

func TestCuesFitTheMatcher(t *testing.T) {
	require.True(t, hasCue("スポーン"), "the last cue")
	require.Equal(t, len("a SPA"), cues.next("a SPAWN"))
	require.False(t, hasCue("a task, a spa"))
}
