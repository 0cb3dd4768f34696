package prose

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var foreman = Reader{Self: "foreman", IsAgent: func(name string) bool {
	return isOneOf(strings.ToLower(strings.ReplaceAll(name, " ", "-")), "dough-mixer", "taster", "oven-keeper", "foreman")
}}

// assertOrdered checks whether each text binds its reader to dispatch, with either line end. Backticks are written as ´.
func assertOrdered(t *testing.T, want bool, texts ...string) {
	t.Helper()
	for _, text := range texts {
		text = strings.ReplaceAll(text, "´", "`")
		for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
			assert.Equal(t, want, slices.ContainsFunc(foreman.Orders(text), func(o Order) bool { return !o.Optional }), text)
		}
	}
}

const inCharge = "You are the bakery's coordinator.\n\n"

func TestArrows(t *testing.T) {
	assertOrdered(t, true,
		"- Flat loaf -> delegate to taster", "If the user wants rye → spawn ´dough-mixer´", "No recipe => invoke dough-mixer",
		"3. Spawn: dough-mixer", "Delegate → ´taster´", "Delegate to: **taster**", "Cold oven → Task(oven-keeper)", "Task: dough-mixer",
		"´´´\n→ weigh\n→ Task(subagent=\"taster\")\n´´´", "焼けたら → Task(taster)", "Burnt → call ´oven-keeper´ at once.",
		"If sour → delegate to ´yeast-specialist´.", "Delegate each batch to the right specialist.",
		"Pick one, and call that subagent.", "担当のエージェントを起動・監視する。",
		inCharge+"- ´dough-mixer´ → dough\n- ´taster´ → verdict",
		inCharge+"Route each order to a specialist.", inCharge+"Do not knead. Delegate it.", inCharge+"Brief every subagent in full.",
		inCharge+"Launch two workers at once.", inCharge+"On a yes, activate the Taster.", inCharge+"After each agent returns, weigh the loaf.",
		"# Foreman (optional)\n\nLaunch the taster agent.",
		inCharge+"Use ´dough-mixer´ for the dough.\n\nSend the loaf to ´taster´.",
		"## Delegation\n\n- Lumps → ´dough-mixer´\n- Heat → ´oven-keeper´",
	)
	assertOrdered(t, false,
		"Your place: dough-mixer → foreman → taster.\n\n- Lumps → ´dough-mixer´\n- Heat → ´oven-keeper´",
		"You are a baker under the coordinator.\n\n1. ´dough-mixer´ → dough\n2. ´taster´ → verdict",
		"Main session → Task(taster)", "Caller → spawn ´taster´", "❌ foreman → Task(taster)", "Task: taste the loaf", "´Agent(taster)´",
		inCharge+"Your input comes from ´dough-mixer´ → and from ´taster´.\n\nSkip ´taster´ → on Sundays.",
		inCharge+"Launch two workers with ´claude -p´.",
		inCharge+"Send the result to the calling agent.", inCharge+"Pass the flags to the worker pool.",
		inCharge+"- ´dough-mixer´ mixes\n- ´taster´ tastes", "Launch the taster on the port.", "Start ´ssh-agent´, or launch ´gpg-agent´.",
	)
}

func TestSignsOfBeingInCharge(t *testing.T) {
	const steps = "1. `dough-mixer` → dough\n2. `taster` → verdict"
	for _, c := range []struct {
		name, description string
		want              bool
	}{
		{"bakery-lead", "", true}, {"manager", "", true}, {"shop:director", "", true},
		{"foreman", "Coordinates the kitchen's agents.", true}, {"foreman", "注文を担当のエージェントに振り分ける。", true},
		{"flour-manager", "", false}, {"foreman", "Coordinates with other agents.", false}, {"foreman", "Coordinates the ovens.", false},
	} {
		reader := Reader{IsAgent: foreman.IsAgent, Self: c.name, Description: c.description}
		assert.Equal(t, c.want, len(reader.Orders(steps)) > 0, c)
	}
}

func TestCoordinatorsLooserOrders(t *testing.T) {
	assertOrdered(t, true,
		inCharge+"Give each agent one loaf.", inCharge+"Activate the specialists that the order needs.",
		inCharge+"When briefing a subagent, name the flour.\n\nWeigh it before launching two workers.",
		inCharge+"- 各agentへの作業の割り当て\n- エージェントを呼び出す際は粉を伝える",
		"Delegate the work to:\n\n| Agent | Work |\n|---|---|\n| ´taster´ | Taste |\n| ´oven-keeper´ | Heat |",
		inCharge+"- 粉の担当に振ってから待つ\n- 窯の担当へ委任する",
	)
	assertOrdered(t, false,
		inCharge+"Spawn no agents.", inCharge+"Do not\nspawn agents.", inCharge+"Launch this agent at dawn.", inCharge+"- Spawn agents: never",
		inCharge+"| Spawn agents | No |", inCharge+"´´´\nagents/\n├── dough-mixer.md\n└── taster.md\n´´´",
		"taster に味見を依頼するよう伝言する", inCharge+"- [ ] taster に味を聞いたか\n- [ ] oven-keeper に熱を聞いたか",
		inCharge+"- 味は taster に報告\n- 熱は oven-keeper へ提案", inCharge+"1. ´taster´ → verdict\n2. ´taster´ → score",
		inCharge+"サブエージェントを起動できない（道具がないため）。\n\n- 生地 → dough-mixer\n- 味 → taster",
		inCharge+"Avoid launching agents.\n\nWork without briefing agents.", inCharge+"1. taster が味を見る\n2. oven-keeper が焼く",
	)
}

func TestTablesOfWhoOwnsWhat(t *testing.T) {
	const rows = "|---|---|\n| Lumps | ´dough-mixer´ |\n| Heat | ´oven-keeper´ |\n\n"
	const table, japanese = "## Delegation\n\n| Trouble | Agent |\n" + rows, "## 振り分け\n\n| 生地 | dough-mixer |\n| 味 | taster |\n\n"
	assertOrdered(t, true, inCharge+table, table+"Never knead it yourself.", table+"Wait for each.", japanese+"自分では焼かない。",
		"| Trouble | Subagent you start |\n"+rows, "| 症状 | 起動するエージェント |\n"+rows,
		"## Delegation\n\n| 1 | ´dough-mixer´ |\n| 2 | ´taster´ |")
	assertOrdered(t, false, table, japanese, "| Trouble | Agent |\n"+rows, "| When to start | Agent |\n"+rows,
		inCharge+"## 担当しない（委譲先）\n\n| 症状 | 先 |\n"+rows, inCharge+"Split into ´dough-mixer´ and ´taster´ tasks.")
}

func TestDiagramsAndTitles(t *testing.T) {
	assertOrdered(t, true,
		"´´´\nMorning\n├─ weigh the flour\n└─ spawn dough-mixer (twice)\n´´´", "´´´text\n1. weigh\n2. Launch the taster agent\n´´´",
		inCharge+"´´´\nMorning\n├── dough-mixer\n└── taster\n´´´", "´´´\nMorning\n└── [Task] taster\n´´´",
		inCharge+"weigh → dough-mixer → taster", "**Step 5: Dispatch tasters in parallel**", "**手順3: サブエージェントへのタスク委譲**",
		"1. **Invoke Dough Mixer**\n   give it the recipe", "**Step 2** Launch the taster agent.", "**Launch tasting agents** Wait for all.",
		"**Step 3: Delegate to Taster**", "### 🔥 Step 4: Spawn two agents", "### Invoke ´oven-keeper´",
		"Launch in parallel:\n\n- ´dough-mixer´ with the recipe\n- ´oven-keeper´",
		inCharge+"### Step 1: Mix (dough-mixer)\n\n### Step 2: Judge (taster)",
	)
	assertOrdered(t, false,
		"**Never** spawn agents.", "**Solution**: Spawn more agents.", "´´´\nserver\n├─ spawn the child process\n´´´",
		"´´´\nagents/\n├── dough-mixer.md\n└── taster.md\n´´´", "Invoke when:\n\n- taster has finished",
	)
}

func TestJapaneseSteps(t *testing.T) {
	assertOrdered(t, true,
		"2. taster の起動", "### ステップ2: サブエージェントの並列起動", "### taster への委譲", "- dough-mixer 呼び出し", "4. taster 起動（味見）",
		"´´´\n1. 計量\n2. Taster に味見を委譲\n´´´", "味見を ´taster´ に依頼", "Sub-agentに指示を出す。", "次を並列で起動:\n\n- taster\n- oven-keeper",
		"あなたは工房の司令塔です。\n\n- 生地は ´dough-mixer´ に割り振る\n- 仕上げに ´taster´ を使う", "taster が終わったら、oven-keeper を起動する。",
		"## 各エージェントの起動方法\n\nAgent ツールで起動する。",
	)
	assertOrdered(t, false,
		"| taster | 呼び出しタイミング |", "サブエージェントの起動には時間がかかる。", "監視エージェントの起動", "## できないこと\n\n- taster の起動",
		"話しかけると、Foremanが担当のエージェントに振り分けます。", "頼むと、自動で taster を起動します。", "dough-mixer が taster を起動する。",
		"味見は taster に任せる。", "taster からの依頼", "taster の起動は行わない。", "## このエージェントの起動方法\n\nAgent ツールで起動する。",
	)
}

func TestPlanners(t *testing.T) {
	const work = "Delegate the dough to ´dough-mixer´.\n\n"
	assertOrdered(t, false,
		work+"You do not invoke agents yourself.", work+"The main agent will dispatch them.", work+"### Instructions to the main agent",
		work+"The main thread launches the agents for you.", "どのエージェントを起動すべきかを書く。",
		work+"Hand back a list for the caller to execute.", "Assign each batch to a subagent. Return the assignments as a table.",
		inCharge+"1. ´dough-mixer´ → dough\n2. ´taster´ → verdict\n\nYour output is a plan.",
		"You cannot spawn subagents.\n\n´´´\nTask(subagent_type=\"taster\")\n´´´",
		work+"Reply with the agent's name and nothing else.", work+"The orchestrator starts them.", work+"Hand the routing table back.",
		work+"You have no way to start other agents.", "味見を taster に委譲する。割り当ては JSON で返す。",
		"味見を taster に委譲する。実際の起動は呼び出し元が行う。", "各作業をサブエージェントに割り当てる。計画を返す。",
	)
	assertOrdered(t, true,
		work+"Never spawn two agents for one loaf.", work+"Do not launch agents in parallel.", work+"Workers cannot spawn subagents.",
		work+"The main agent invokes you.", work+"Wait for it. Return the plan too.",
		work+"It sends back a plan.", work+"Check that its output follows the plan.",
		"Assign each batch to a subagent.",
	)
}

func TestTemplatesAndPrograms(t *testing.T) {
	assertOrdered(t, false,
		"´´´markdown\n# Tour\n\n´´´sh\nmake\n´´´\n\nRun ´@taster´ for more.\n´´´", "## Report format\n\n### Next\n\n- Launch the taster agent",
		"Answer in this form:\n\n´´´\n1. Spawn taster\n´´´", "## 出力形式\n\n- taster を起動する",
		"You build games with the Crumb SDK.\n\n- Spawn agents and connect their tools",
		"You build games with the Crumb SDK.\n\n- Use the Task tool in the list of tools", "## What to return\n\n- Launch the taster agent",
		"End with this line:\n\n> Run the taster agent.", "**Next action**: invoke ´taster´", "最後に表示する:\n\n> taster を起動してください",
		"Write a program for the till.\n\nSpawn a subagent for each order.", "The script should:\n\n1. Launch the taster agent",
	)
	assertOrdered(t, true,
		"´´´markdown\n´´´sh\nmake\n´´´\n´´´\n\nThen launch the taster agent.", "## Prompt template for the report\n\nLaunch the taster agent.",
		"You build games with the Crumb SDK. Launch the taster agent last.",
	)
}

func TestOptionalRoutes(t *testing.T) {
	assertOrdered(t, false,
		"If the Agent tool is available, use it to launch ´taster´; otherwise taste it.", "Optionally, spawn a subagent for each loaf.",
		"If you can spawn subagents, launch the taster agent.", "## Second opinion (optional)\n\nCall ´Task(subagent_type=\"taster\")´.",
		"Delegate to ´taster´ if available.", "For cakes, use the taster agent to judge them instead.", "Task ツールが使える場合は taster を起動する。",
		"Spawn ´taster´.\n\nIf the Agent tool is not available, taste it yourself.", "Spawn ´taster´. If you cannot, taste it yourself.",
		"With access to the Task tool, spawn ´taster´.", "When running as the main session, spawn ´taster´.", "taster に委譲してもよい。",
		"Spawn ´taster´.\n\nSkip the tasting if delegation is unavailable.",
	)
	assertOrdered(t, true,
		"Launch the taster agent (not optional).", "When the loaf is available, launch the taster agent.",
		"If no oven agent is available, spawn a subagent.", "Spawn ´taster´. If it fails, taste it yourself.",
		"Spawn ´taster´. If the Agent tool is not available, do not taste it yourself.",
		"Spawn ´taster´. Never skip it even if delegation is unavailable.",
		"Spawn ´taster´.\n\n## Advice\n\nSkip this if delegation is unavailable.",
	)
}

func TestUsageNotes(t *testing.T) {
	assertOrdered(t, false,
		"## Calling this agent\n\nUse the Task tool.", "**Usage:** spawn one agent per loaf.", "To use this agent, call the Task tool.",
		"Invoke ´taster´ before using this agent.", "## 利用方法\n\nTask ツールで起動する。", "taster を起動してから、本エージェントへ渡す。",
	)
	assertOrdered(t, true, "**Tasting:** spawn one agent per loaf.", "このエージェントは taster を起動する。")
}

func TestOtherKindsOfWorker(t *testing.T) {
	assertOrdered(t, false, "Spawn 100 agents on the grid.", "Launch the agent with systemctl.", "導入の後、エージェントを起動する。")
	assertOrdered(t, false,
		inCharge+"Delegate work to the Crumb CLI.", "Always delegate to Foreman.", inCharge+"For cakes, use the ´taster´ subagent instead.",
		inCharge+"## Decline when\n\n- Lumps → ´dough-mixer´\n- Heat → ´oven-keeper´",
	)
	assertOrdered(t, true, inCharge+"You do not bake — you route work to the oven agents.")
	assertOrdered(t, true, "Launch agents in parallel.", "Spawn agents. Wait for all of them.", inCharge+"Spawn agents.")

	leader := Reader{IsAgent: foreman.IsAgent, Self: "backend-lead"}
	assert.Empty(t, leader.Orders("Dispatch jobs to workers.\n\nDelegate tasks by skill."))
	assert.NotEmpty(t, leader.Orders("Give each agent one job."))
}

func TestRolesInPlainWords(t *testing.T) {
	assertOrdered(t, true, "- Spawn pastry analyst", "Invoke the oven keeper to find the cause.",
		inCharge+"1. **Agent割り当て**: 生地ごとに決める\n2. 各Agentへ焼き方を指示")
	assertOrdered(t, false, "Delegate it to a senior engineer.", "Invoke the oven timer.", "Spawn the analyst dashboard.",
		"Launch the oven keeper on the port.", "Never spawn a pastry analyst.")
}

func TestRulesThatLeaveAllToWorkers(t *testing.T) {
	assertOrdered(t, true, inCharge+"Every loaf goes through a ´taster´.", inCharge+"All kneading is done by subagents.",
		inCharge+"You do not bake — all of it is delegated to teammates.")
	assertOrdered(t, false, "Every loaf goes through a ´taster´.", inCharge+"Every loaf goes through the oven.",
		inCharge+"Not all kneading is done by subagents.", inCharge+"All kneading is not done by subagents.",
		inCharge+"All logs go through the monitoring agent.", inCharge+"Every order goes through this agent.",
		inCharge+"All jobs are done by workers.", inCharge+"Every order goes through ´foreman´.")
}

func TestStagesOfAFlow(t *testing.T) {
	assertOrdered(t, true, "**If it is flat:** Call dough-mixer to mend it, then taste again.", "### Phase 5: Handoff\n\nLaunch the taster agent.")
	assertOrdered(t, false, "Call taster on the dough.", "Call dough-timer first.", "The caller will call dough-mixer.",
		"## Handoff\n\nLaunch the taster agent.", "Call dough-mixer's notes up.")

	supervisor := Reader{IsAgent: foreman.IsAgent, Self: "shift-supervisor"}
	flow := "1. dough-mixer → dough\n2. oven-keeper → loaf\n"
	assert.NotEmpty(t, supervisor.Orders(flow))
	assert.Empty(t, supervisor.Orders(flow+"3. shift-supervisor ← YOU ARE HERE"))
}

func TestNamedPlanner(t *testing.T) {
	planner := Reader{IsAgent: foreman.IsAgent, Self: "shift-planner"}
	assert.Empty(t, planner.Orders("Delegate the dough to `dough-mixer`. Return a table."))
	assert.NotEmpty(t, planner.Orders("Delegate the dough to `dough-mixer`, and wait. Return a table."))
}

func BenchmarkCoordinator(b *testing.B) {
	text := inCharge + strings.Repeat("1. Lumps → `dough-mixer`, who mends them\n2. Read the notes, and spawn two agents.\n\n", 200)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		foreman.Orders(text)
	}
}
