name: fields
description: The ways to declare a field.
input:
  plain: string
  optional: number?
  grid: integer[][]
  tone?: [formal, plain]
  nested: {type: string, title: string, pattern: string}
  rows: [{name: string, tags: "string[]?"}]
  described: {type: "string[]", description: Shorthand works beside keywords., minItems: 1}
  maybe: {type: integer?, description: So does the question mark.}
  mode: {enum: [fast, thorough], default: fast}
  free: object
workers:
  scorer:
    prompt: Score.
    output:
      type: object
      required: [tree]
      properties:
        tree: {$ref: "#/$defs/node"}
      $defs:
        node:
          type: object
          required: [children]
          properties: {children: {type: array, items: {$ref: "#/$defs/node"}}}
phases:
  - {id: score, run: scorer, if: 'input.nested.title != "" && len(input.described) > (input.maybe ?? 0) && input.mode == "fast"'}
  - {id: deep, run: scorer, if: "score != nil && len(score.tree.children[0].children) > input.grid[0][0] && input.free.x == 1"}
