# Formats each Go file that the agent writes. A syntax error goes back to it. Needs jq.
hooks:
  PostToolUse:
    - name: gofmt
      tools: [Write, Edit]
      when: tool_input.file_path.endsWith('.go')
      command: file=$(jq -r .tool_input.file_path); test ! -f "$file" || gofmt -w -- "$file"
      output: text
      sandbox: project
