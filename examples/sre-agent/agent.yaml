# A custom agent in Azure SRE Agent's format, with a shell. A model judges its answers, and a script its commands.
api_version: azuresre.ai/v2
kind: ExtendedAgent
metadata:
  name: checked-agent
spec:
  instructions: You answer questions about this folder. Use the shell when you need facts.
  shell: true
  hooks:
    PreToolUse:
      - name: no-risky-commands
        matcher: Bash|ExecuteShellCommand
        script: |
          #!/usr/bin/env python3
          import json, re, sys

          command: str = json.load(sys.stdin)["tool_input"].get("command", "")
          if risk := re.search(r"\b(rm\s+-rf|sudo|chmod\s+777)\b", command):
              print(json.dumps({"decision": "block", "reason": f"Policy forbids {risk[0]}."}))
    Stop:
      - name: complete-answer
        type: prompt
        prompt: |
          Accept the answer only if it is a whole sentence and its last words are "Task complete."
          Otherwise say what to change.
          $ARGUMENTS
        maxRejections: 3
