# step.sh ITEM: notes its start and its end, and waits in between for as long as a file holds the item's first letter.
cat >"call-$1.json"
echo "start $1" >>calls.log
trap 'echo "stopped $1" >>calls.log; exit 1' TERM
while [ -e "hold-$(printf %.1s "$1")" ]; do sleep 0.05; done
echo "end $1" >>calls.log
echo '{"verdict": "pass", "summary": "did '"$1"'"}'
