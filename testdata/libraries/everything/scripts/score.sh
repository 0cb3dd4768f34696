#!/bin/sh
read -r call
printf '{"verdict": "pass", "score": %d}\n' "${#call}"
