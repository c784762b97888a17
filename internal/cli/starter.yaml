# Starter hooks. They are yours: change them, or add files beside this one.
# `tenter validate` checks them, and `tenter log` shows what they did.
#
# These rules match the text of a command, quoted parts included. They stop plain mistakes, not an
# agent that words a command differently on purpose.
hooks:
  PreToolUse:
    - name: keep-home-and-root
      type: rule
      tools: [Bash]
      when: >-
        tool_input.?command.orValue('').matches(
        r'''(^|[;&|(\n])\s*(sudo\s+)?(/\S*/)?rm\s+([^;&|#\n]*\s)?["']?(/|~|\$HOME|\$\{HOME\})["']?/?\*?["']?(\s|[;&|)]|$)''')
      deny: This would delete the whole home folder or file system. Name the files to remove.

    - name: confirm-lost-git-work
      type: rule
      tools: [Bash]
      when: >-
        tool_input.?command.orValue('').matches(
        r'''(^|[;&|(\n])\s*git\s+(-C\s+\S+\s+)?(push\s+([^;&|\n]*\s)?(--force|-f)(\s|[;&|)]|$)|reset\s+([^;&|\n]*\s)?--hard)''')
      ask: This Git command throws away commits or uncommitted work.

    - name: confirm-reading-secrets
      type: rule
      tools: [Read]
      when: >-
        tool_input.?file_path.orValue('').matches(
        r'(^|/)(\.env(\.(local|prod|production))?|\.ssh/id_[a-z0-9_]+|\.aws/credentials)$')
      ask: This file holds secrets, and reading it sends them to the model.

    - name: keep-tenter-on
      type: rule
      tools: [Bash]
      when: >-
        tool_input.?command.orValue('').matches(r'(^|[;&|(\n])\s*(\S*/)?tenter\s+(pause|uninstall|serve)\b')
      deny: Only the user may switch hooks off. Tell them what is blocked and why.
