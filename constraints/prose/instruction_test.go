package prose

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestInstructionsWithAnyVerb(t *testing.T) {
	assertOrdered(t, true,
		"Put taster and oven-keeper on it now, as parallel subagents.", "Bring up all three as teammates.",
		"Keep three ´taster´ agents busy.", "Open one worker agent per tray.", "Farm the trays out to subagents, five apiece.",
		"Set dough-mixer and oven-keeper going side by side.", "├── wake 3 × dough-mixer in parallel",
		"Run the crumb through the taster sub-agent.", "Show the loaf to the **taster** agent, and hold it until its answer is in.",
		"Your first move is to enlist the taster agent, giving it the loaf.", "Nudge oven-keeper, and await its reading.",
		"A loaf needs a judge, and you get one by running taster as a child agent.",
		"For each tray you are to create two fresh subagents.", "It is long, so do not read it: ask the taster subagent.",
	)
	assertOrdered(t, false,
		"Work with dough-mixer in parallel.", "You run alongside dough-mixer, side by side.", "It runs oven-keeper in parallel.",
		"Never open one worker agent per tray.", "Define one subagent per role.", "List three subagents per team.",
		"Take the notes from dough-mixer, and await the oven.", "Send the loaf back to dough-mixer, and await the next.",
		"The caller wakes two taster agents.", "Wake three foreman agents.", "Read dough-mixer.md and oven-keeper.md in parallel.",
		"Step 2 dough-mixer agent", "Show the loaf to the taster agent.",
	)
}

func TestLessUsualVerbs(t *testing.T) {
	assertOrdered(t, true,
		"Spin up dough-mixer.", "If it is cold, kick off oven-keeper.", "You bake by spinning up **dough-mixer**.",
		"Get the taster agent to try it.", "Orchestrate the bakers via the Task tool.",
		"Create a team called ´shift´ and add two teammates with the Agent tool.", "It is done by a subagent that you start with the Agent tool.",
		"´´´text\nweigh ⇒ bake\n  ⇒ fire off taster subagent\n´´´", "Walk this for every loaf:\n\n´´´\n└─ spawn taster\n´´´",
		"皿ごとにサブエージェントを1つ立てて、味を返してもらう。", "taster、oven-keeper の二体を同時に立ち上げてください。",
		"計量 ⇒ taster をスポーン ⇒ 完了", "taster エージェントの呼び出しと判定結果の確認", "| 2 | taster を Task で実行 |",
		"taster エージェントに味を見てもらい、直す。", "皿ごとに taster を走らせる。", "二名をチームメイトとしてスポーンする。",
		"作業手順:\n\n´´´\n└─ taster を呼び出し\n´´´",
	)
	assertOrdered(t, false, "Get the taster agent's notes.", "Coordinate with the taster agent.", "焼く計画を立てる。", "The agent called taster uses the Agent tool.")
}

func TestMoreThatIsNoOrder(t *testing.T) {
	assertOrdered(t, false,
		"NEVER\n- spawn subagents\n- burn it", "~~Launch the taster agent.~~", inCharge+`Better: "launch one worker per tray"`,
		"## The prompt under review should\n\n- Launch subagents at once", "## What the pipeline must do\n\n- spawn a subagent",
		"Steps address the student, like so:\n\n> Spawn a subagent.", "## Display format\n\n´´´\n1. Spawn taster\n´´´",
		"| Pair (optional) | Spawn a subagent |", "| taster の呼び出し | 任意 |", "You are welcome to spawn a subagent.",
		"| 1 | taster を起動 |\n| 2 | foreman（あなた）を起動 |", "´´´\n├─ spawn taster\n└─ spawn foreman ← you\n´´´",
		"本エージェント起動 → 計量", "taster から Task ツール経由で起動", "【起動タイミング】\n- サブエージェントを起動",
		"出力見本:\n\n| taster 起動 | 4 |", "## 週次レポート\n\n| サブエージェント起動 | N 回 |", "## 対象コードの典型\n\n受付 → サブエージェントを起動",
		"次の文面を表示して終了する。\n\n> taster を起動してください。",
		"## 振り分け\n\n- 生地 → dough-mixer\n- 味 → taster\n\nエージェント名を1行で出力して終了する。",
	)
	assertOrdered(t, false,
		"Close with one of these:\n\n> All is well.\n\n> Launch the taster agent.", "Use this memo:\n\n    MEMO\n\n    Launch the taster agent",
		"## The course you maintain\n\n- Launch the taster agent", "Spawning is optional: launch the taster agent.",
		"- どのサブエージェントを呼び出すか", "対象は、サブエージェントを起動するものです。", "/bake は計量のあと、taster を起動する。",
		"<skill_template>\n## Step 2: Spawn two subagents\n</skill_template>", "親方はこの判断に従って各エージェントを起動する。\n\n- taster を起動",
		"## 振り分け\n\n- 生地 → dough-mixer\n- 味 → taster\n\n振り分け先の名前だけ出力して終了する。",
		"You generate agent definitions.\n\nSpawn a subagent for each task.",
		"| Trouble | Agent to dispatch |\n|-|-|\n| Lumps | dough-mixer |\n| Heat | oven-keeper |\n\nReply with your recommendation.",
	)
	assertOrdered(t, true, "Before you write the verdict:\n\n- Launch the taster agent", "ALWAYS\n- spawn subagents", "´´´\nforeman (you)\n└── Task(taster)\n´´´")
}

func TestADescriptionOutweighsSignsOfPlanning(t *testing.T) {
	const body = "Delegate the dough to `dough-mixer`.\n\n## Output format\n\nOne line."
	router := Reader{IsAgent: foreman.IsAgent, Self: "router", Description: "Picks a baker."}
	assert.Empty(t, router.Orders(body))
	router.Description = "Delegates each order to the analysts."
	assert.NotEmpty(t, router.Orders(body))

	assertOrdered(t, true, "You wake, answer the owner, plan the day, and launch the taster agent.", "計画は自分で行い、味見だけを taster に委譲します。")
	assert.False(t, described("Use before dispatching tasters.").claimsWorkers())
}
