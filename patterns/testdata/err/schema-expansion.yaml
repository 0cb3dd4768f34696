name: doubled
description: Each part of its schema names the next twice.
input:
  type: object
  properties: {a: {$ref: "#/$defs/d0"}}
  $defs:
    d0: {allOf: [$ref: "#/$defs/d1", $ref: "#/$defs/d1"]}
    d1: {allOf: [$ref: "#/$defs/d2", $ref: "#/$defs/d2"]}
    d2: {allOf: [$ref: "#/$defs/d3", $ref: "#/$defs/d3"]}
    d3: {allOf: [$ref: "#/$defs/d4", $ref: "#/$defs/d4"]}
    d4: {allOf: [$ref: "#/$defs/d5", $ref: "#/$defs/d5"]}
    d5: {allOf: [$ref: "#/$defs/d6", $ref: "#/$defs/d6"]}
    d6: {allOf: [$ref: "#/$defs/d7", $ref: "#/$defs/d7"]}
    d7: {allOf: [$ref: "#/$defs/d8", $ref: "#/$defs/d8"]}
    d8: {allOf: [$ref: "#/$defs/d9", $ref: "#/$defs/d9"]}
    d9: {allOf: [$ref: "#/$defs/d10", $ref: "#/$defs/d10"]}
    d10: {allOf: [$ref: "#/$defs/d11", $ref: "#/$defs/d11"]}
    d11: {allOf: [$ref: "#/$defs/d12", $ref: "#/$defs/d12"]}
    d12: {allOf: [$ref: "#/$defs/d13", $ref: "#/$defs/d13"]}
    d13: {type: string}
phases: [{id: a, run: doc-reviewer}]
