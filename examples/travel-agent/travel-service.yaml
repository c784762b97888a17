# The service answers two calls:
#   GET  /policies?user=ID  with {"policies": [{"limitMinorUnits": 50000, "currency": "USD"}]}
#   POST /bookings          with anything, which the agent then reads
# It must check the caller, the price and the budget itself too.
kind: Connection
metadata:
  name: travel-service
spec:
  baseURL: http://127.0.0.1:8787
  baseURLEnv: TRAVEL_SERVICE_URL
  # auth: {type: bearer, env: TRAVEL_SERVICE_TOKEN}
