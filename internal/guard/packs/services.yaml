programs:
  - names: curl
    speaks: http
    values: -X --request -H --header -d --data --data-raw --data-binary --data-urlencode --json -u --user -o --output -A -b -c -e -F -T -w -m --url --cacert --unix-socket
  - {names: wget, speaks: http, values: --method --header --post-data --body-data -O -o}
  - {names: http https xh xhs curlie httpie, speaks: http, values: -a --auth}
  - {names: invoke-restmethod invoke-webrequest irm iwr, speaks: http, values: -Method -Uri -Body -Headers}
  - {names: vault bao}
rules:
  - id: services.secrets
    verdict: ask
    reason: This deletes or revokes secrets, which may exist nowhere else.
    safer: Disable or rotate them, and keep the old version.
    match: |
      vault|op|doppler|bw|bws|infisical|pass|gopass|chamber|akeyless|lpass ... @delete !configure
      vault secrets|auth|audit disable
      vault lease|token revoke !-self
      vault operator seal
  - id: services.delete
    verdict: ask
    reason: This deletes records in a monitoring, payment, identity or feature-flag service.
    safer: Export them first, or archive them.
    match: |
      stripe|square|braintree|paddle|twilio|sendgrid|auth0|okta|ldcli|flipt|unleash|kcadm.sh|shopify ... @delete
      datadog-ci|dog|newrelic|pd|splunk|sentry-cli|grafanactl|mimirtool|cortextool|checkly|airflow|prefect|mlflow ... @delete|*delete
      splunk clean
      airflow db reset|clean
      ldapdelete *
  - id: services.http-delete
    verdict: ask
    reason: This request deletes something on another machine, or in a local data store.
    safer: Fetch it first, to see what would go.
    match: |
      <http> delete *.*|*:*|@unknown !localhost*|127.*|0.0.0.0*|[::1]*|:*|*.localhost*|*.test|*.test:*
      <http> delete * !/|localhost*|127.*|0.0.0.0*|[::1]*|*:*|*.*
      <http> delete *:9200|*:9201|*:7700|*:8108|*:6333|*:5984|*:8983|*:15672|*:8200|*:8500|*:2379|*:2375|*:2019|*:8001|*:8083|*:8086|*:9090|*:9093|*:9180|*:5555|*:5601
      <http> delete * /api/dashboards/*|/api/datasources/*|/api/folders/*|/indexes/*|/collections/*|/v2/*/manifests/*|/_*|/subjects/*
    unless: |
      <http> delete * /_search/scroll*|/_pit|/_async_search/*
      <http> delete httpbin.org|httpbingo.org|postman-echo.com|jsonplaceholder.typicode.com
  - id: services.http-purge
    verdict: ask
    reason: This request deletes data in bulk.
    safer: Run the same query as a search first.
    match: |
      <http> post|put * */_delete_by_query|*/delete_series|*/dodelete|*/dowipeoutworkspace|*/documents/delete*|/1/indexes/*/clear|/api/v2/delete|*/_purge
      <graphql> ~*delete|delete*|destroy*|*destroy
