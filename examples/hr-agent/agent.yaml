kind: ExtendedAgent
metadata:
  name: hr-agent
spec:
  instructions: |
    You answer employees' questions about benefits and onboarding.
    If you are given the employee's profile, apply the rules for that country and
    employment category, and answer in the preferred language. If not, ask for what you need.
  hooks:
    SessionStart:
      - name: load-employee-context
        workflow: employee-context
