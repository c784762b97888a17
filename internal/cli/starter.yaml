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

    - name: keep-tenter-on
      type: rule
      tools: [Bash]
      when: >-
        tool_input.?command.orValue('').matches(r'(^|[;&|(\n])\s*(\S*/)?tenter\s+(pause|uninstall|serve)\b')
      deny: Only the user may switch hooks off. Tell them what is blocked and why.

    - name: keep-masks-out-of-files
      type: rule
      matcher: Bash|Write|Edit|NotebookEdit|mcp__.*(write|edit|create|update|append).*
      when: toJSON(tool_input).matches(r'\[REDACTED:[\w-]+\]')
      deny: >-
        A REDACTED label stands for a value that was hidden from you, and writing it would destroy the real one.
        Leave that line as it is: edit the lines around it, or ask the user.

  # The model never sees these. Without `categories`, e-mail addresses, phone numbers and IP addresses are masked too.
  UserPromptSubmit:
    - &mask
      name: mask-prompts
      type: redact
      categories: [secrets, cards, ibans, ssns]
      testValues: keep
  PostToolUse:
    - {<<: *mask, name: mask-results}
  PostToolUseFailure:
    - {<<: *mask, name: mask-errors}
