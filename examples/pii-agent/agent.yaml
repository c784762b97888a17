kind: ExtendedAgent
metadata:
  name: pii-agent
spec:
  instructions: You answer employees' questions about leave. Asterisks stand for personal data that you do not need.
  hooks:
    UserPromptSubmit:
      - name: redact-prompt
        workflow: redact-prompt
---
# A `type: redact` hook with these keys does the same without a workflow.
kind: Workflow
metadata:
  name: redact-prompt
spec:
  steps:
    - name: analyze the prompt
      redact:
        value: ${prompt}
        provider: azure-language
        connection: language
        categories: [ssns, names]
      as: masked
    - respond:
        modifiedPrompt: ${masked}
---
kind: Connection
metadata:
  name: language
spec:
  baseURLEnv: LANGUAGE_ENDPOINT
  auth: {type: header, header: Ocp-Apim-Subscription-Key, env: LANGUAGE_KEY}
