kind: Workflow
metadata:
  name: booking-policy
spec:
  description: Denies a booking that is over the employee's limit, or that cannot be checked.
  steps:
    - name: verify the policy
      try:
        - name: the tool is BookFlight
          require: tool_name == "BookFlight"
        - name: a user is signed in
          require: metadata.userAadObjectId.trim() != ""
        - name: the proposal is well formed
          require: tool_input
          schema:
            required: [quoteId, totalMinorUnits, currency]
            properties:
              quoteId: {type: string, pattern: '\S'}
              # Models send the price as a number or as text.
              totalMinorUnits: {type: [integer, string], minimum: 1, pattern: '^[1-9][0-9]*$'}
              currency: {const: USD}

        - name: read the policies
          http:
            connection: travel-service
            path: /policies
            query:
              user: ${metadata.userAadObjectId}
            timeout: 3
          as: reply
        - name: exactly one policy applies
          require: size(reply.body.policies) == 1
        - set:
            policy: ${reply.body.policies[0]}
            price: ${int(tool_input.totalMinorUnits)}
        - name: the limit is whole and not negative
          require: policy.limitMinorUnits
          schema: {type: integer, minimum: 0}
        - name: the currencies agree
          require: policy.currency == tool_input.currency
      catch:
        - respond:
            permissionDecision: deny
            permissionDecisionReason: Booking needs a verified travel policy. Try again once the policy check succeeds.

    - name: compare the amounts
      if: price > policy.limitMinorUnits
      then:
        - respond:
            permissionDecision: deny
            permissionDecisionReason: >-
              The price of ${price} cents is over the limit of ${policy.limitMinorUnits} cents
              (${policy.currency}). Choose a cheaper flight.
