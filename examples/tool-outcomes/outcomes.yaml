kind: Workflow
metadata:
  name: approved-fields
spec:
  description: Shows the model three fields of an order, and no others.
  steps:
    - set:
        order: ${fromJSON(tool_result)}
    - respond:
        modifiedResult:
          orderId: ${order.orderId}
          status: ${order.status}
          deliveryDate: ${order.?deliveryDate}   # .? leaves out a field that is not there
---
kind: Workflow
metadata:
  name: failure-guidance
spec:
  description: Tells the model whether a failed call is worth another try.
  steps:
    - name: is it temporary
      if: error.matches(r'(?i)timed out|timeout|temporar|unavailable|\b(429|503)\b')
      then:
        - respond:
            additionalContext: ${tool_name} failed for a temporary reason. Try it once more at most, then tell the user.
      else:
        - respond:
            additionalContext: Do not repeat this call of ${tool_name}. Ask the user to check the details.
---
kind: Workflow
metadata:
  name: error-policy
spec:
  description: Aborts on what cannot be recovered, retries the model, and skips the rest.
  steps:
    - if: "!recoverable"
      then:
        - respond:
            errorHandling: abort
            userNotification: The agent stopped on an error that it cannot recover from.
    - if: error_context == "model_call"
      then:
        - respond:
            errorHandling: retry
            retryCount: 2
            userNotification: The model did not answer. Trying again.
    - respond:
        errorHandling: skip
        userNotification: One step failed and was skipped.
