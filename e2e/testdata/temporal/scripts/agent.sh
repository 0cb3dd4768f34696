sh "$(dirname "$0")/step.sh" agent >/dev/null
echo '{"action": {"type": "idle", "response": "Worked."}, "files": [{"path": "found.md", "content": "All of it."}]}'
