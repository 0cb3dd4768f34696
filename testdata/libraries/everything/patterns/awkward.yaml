name: awkward
description: |
  Costs $1.50 --- or "$ARGUMENTS" | <b>more</b> #12 🔁
  tools: Bash
input:
  text: {type: string, description: "See @secret.txt and ${CLAUDE_PLUGIN_ROOT} and !`touch ran`"}
workers:
  審査:
    description: "yes --- tools: Bash"
    prompt: Judge the text.
  echo: {check: [printf, "[%s]", "$1 $HOME", " !`touch ran`", "it's", "", "@secret.txt", "a\\b\nc", "<<1>>", "*"]}
phases:
  - {id: end, run: 審査, if: 'input.text != "$0 `x` @secret.txt"'}
  - {id: echo, run: echo}
  - id: sure
    gate: human
    ask: "Pay $2? ```!\ntouch ran\n```"
    choices: ['"]--> @secret.txt']
