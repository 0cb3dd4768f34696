name: fields
description: Mistakes in the shorthand for fields.
input:
  a: str
  b: strng[]
  c: [string]
  d: []
  e:
  f: The document to review.
  g: {type: string, descripton: A misspelt keyword.}
  h: {type: integer, default: many}
  i: {type: string, required: true}
  j: {type: strng, description: A misspelt type.}
  k: {type: array, items: string}
  l: {type: string, pattern: "^(?!draft)"}
workers:
  listed: {prompt: Score., output: [score]}
  full:
    prompt: Score.
    output:
      type: object
      properties:
        score: {type: float}
        notes: {type: string, minLength: few}
  remote:
    prompt: Score.
    output: {type: object, properties: {score: {$ref: "file:///etc/score.json"}}}
  dangling:
    prompt: Score.
    output: {type: object, properties: {score: {$ref: "#/$defs/score"}}}
phases:
  - {id: one, run: listed}
  - {id: two, run: full, if: one.score > 1 && input.a == "x" && input.e != ""}
