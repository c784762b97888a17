kind: Workflow
metadata:
  name: GetOrder
spec:
  description: Returns an order.
  readOnly: true
  parameters:
    type: object
    required: [orderId]
    properties:
      orderId: {type: string, description: "The order's id, such as A-1001."}
  steps:
    - name: find the order
      lookup:
        file: tables/orders.json
        where:
          orderId: ${tool_input.orderId}
      as: order
    - name: the order exists
      require: order != null
      message: No order has that id.
    - respond:
        result: ${order}
