kind: Workflow
metadata:
  name: BookFlight
spec:
  description: Books the flight of a quote for the signed-in employee.
  parameters:
    type: object
    required: [quoteId, totalMinorUnits, currency]
    properties:
      quoteId: {type: string}
      totalMinorUnits: {type: [integer, string], description: The price in whole cents.}
      currency: {type: string, description: "The price's currency, such as USD."}
  steps:
    - name: book
      http:
        connection: travel-service
        path: /bookings
        body:
          user: ${metadata.userAadObjectId}
          quoteId: ${tool_input.quoteId}
          totalMinorUnits: ${int(tool_input.totalMinorUnits)}
          currency: ${tool_input.currency}
        timeout: 20
      as: booking

    - respond:
        result: ${booking.body}
