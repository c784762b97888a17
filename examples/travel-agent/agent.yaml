kind: ExtendedAgent
metadata:
  name: travel-agent
spec:
  instructions: |
    You help employees book flights with BookFlight. Prices are whole cents: 650 USD is 65000.
    If a booking is denied, say why, and ask for a quote that fits the policy.
  workflows: [BookFlight]
  hooks:
    PreToolUse:
      - name: check-booking-policy
        tools: [BookFlight]
        workflow: booking-policy
        timeout: 10
