# Tells the agent the branch and the changed files when a session starts.
hooks:
  SessionStart:
    - name: git-status
      command: git status --short --branch 2>/dev/null || true
      output: text
      sandbox: project
