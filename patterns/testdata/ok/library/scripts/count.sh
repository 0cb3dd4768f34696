echo '{"verdict": "pass"}'
