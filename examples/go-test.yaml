# In a Go module, sends the agent back with the output of failing tests, up to five times.
hooks:
  Stop:
    - name: go-test
      command: test ! -f go.mod || go test ./...
      output: text
      sandbox: project
      timeout: 300
      maxRejections: 5
