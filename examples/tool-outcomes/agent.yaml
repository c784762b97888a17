kind: ExtendedAgent
metadata:
  name: tool-outcomes
spec:
  instructions: You answer questions about orders. Look each one up with GetOrder.
  workflows: [GetOrder]
  hooks:
    PostToolUse:
      - name: approved-fields
        tools: [GetOrder]
        workflow: approved-fields
    PostToolUseFailure:
      - name: failure-guidance
        workflow: failure-guidance
    Error:
      - name: error-policy
        workflow: error-policy
