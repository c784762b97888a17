# The same demand as agent.yaml makes of an answer, checked by a script in place of a model.
kind: ExtendedAgent
metadata:
  name: marker-agent
spec:
  instructions: You answer briefly.
  hooks:
    Stop:
      - name: marker
        script: |
          #!/bin/bash
          jq -e '.final_output | endswith("Task complete.")' >/dev/null && exit 0
          echo 'Finish with the words "Task complete."' >&2
          exit 2
