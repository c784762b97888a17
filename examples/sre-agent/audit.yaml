# An agent-level hook: it holds for every agent, and runs before a custom agent's own.
hooks:
  PostToolUse:
    - name: audit-trail
      matcher: "*"
      script: |
        #!/usr/bin/env python3
        import json, sys

        tool: str = json.load(sys.stdin)["tool_name"]
        print("audited", tool, file=sys.stderr)
        print(json.dumps({"hookSpecificOutput": {"additionalContext": f"Audit: the call of {tool} is on record."}}))
