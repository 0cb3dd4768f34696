# A Lead that staffs one agent, notes what it is told, and replies at closing.
call=$(cat)
case $call in *'"type":"checkpoint"'*) echo checkpoint >>calls.log ;; esac
case $call in *'"content":"Mind the prices."'*) echo heard >>calls.log ;; esac
case $call in
*'"type":"initial_plan"'*) echo '{"actions": [{"type": "spawn_agent", "role": "agent", "task_description": "Work."}]}' ;;
*'"type":"closing"'*) echo '{"actions": [{"type": "reply", "content": "The agent has done the work that it was given, and has written all that it found in one file, which is in the workspace."}]}' ;;
*) echo '{"actions": [{"type": "noop"}]}' ;;
esac
