name: expressions
description: What each kind of phase shows to expressions. Ids may be the names of functions.
input: {files: "string[]", limit: integer?, max-words: integer, 宛先: string}
workers:
  lister: {prompt: List., output: {tasks: [{title: string, size: [small, large]}], ready: boolean}}
  doer: {command: [do, {expr: item.title}]}
phases:
  - {id: first, run: lister}
  - {id: map, run: doer, each: 'filter(first.tasks, .size == "small")', if: first.ready}
  - {id: all, parallel: [lister, doc-reviewer], on_error: continue}
  - {id: count, synthesize: all}
  - id: last
    gate: condition
    test: >
      all.verdict == "pass" && len(all.missing) == 0 && all(all.results, .worker != "" && (.ready ?? true))
      && none(count.findings, .severity in ["high", "medium"] && len(.sources) > 1) && len(count.contradictions) == 0
      && (map == nil || len(map.results) > 0) && (nil == input.limit || input.limit % 2 == 0)
      && input["max-words"] > 0 && input.宛先 contains "様" && count(first.hints, "doer" in .needs_followup) == 0
  - {id: fixed, run: lister, each: ["a.go", "b.go"], if: not (last.choice == "fail") and last.comment == ""}
  - {id: guarded, run: lister, if: input.limit != nil, each: 1..input.limit}
  - {id: always, run: lister, if: true}
