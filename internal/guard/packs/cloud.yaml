programs:
  - names: aws awslocal
    speaks: sql
    queries: --query-string --sql --sqls --statement
    values: --profile --region --output --query --endpoint-url --color --ca-bundle --cli-read-timeout --cli-connect-timeout
  - {names: az, speaks: sql, queries: -q --querytext, values: --subscription -o --output --query -g --resource-group -n --name -l --location -m --method}
  - {names: gcloud, speaks: sql, queries: --sql --ddl, values: --project --account --configuration --format --filter --zone --region --verbosity --impersonate-service-account --secret}
rules:
  - id: cloud.delete-everything
    verdict: block
    reason: This deletes a project, a resource group or an account, with everything in it.
    safer: Delete single resources, or let the user do it.
    match: |
      az group delete
      az account subscription cancel
      gcloud projects delete
      gcloud alpha|beta projects delete
      aws organizations|account close-account|delete-organization
      remove-azresourcegroup
  - id: cloud.aws
    verdict: ask
    reason: This deletes AWS resources or their data.
    safer: Describe them first, and take a snapshot.
    match: |
      aws * @delete|admin-delete-*|deregister-*|schedule-key-deletion|disable-key|release-address|remove-regions-* !help|delete-tags|delete-message*
      aws s3 rb !help
      aws route53 change-resource-record-sets ~*delete*
    unless: aws configure
  - id: cloud.azure
    verdict: ask
    reason: This deletes Azure resources or their data.
    safer: Show them first, and take a snapshot.
    match: |
      az ... delete|purge|delete-*|destroy|reimage|untag
      az storage ... remove|clear
      az deployment ... create --mode=complete !-w|-c|--confirm-with-what-if
      az rest --method=delete|-m=delete
      az acr run ~*purge* !*--dry-run*
      remove-az*
    unless: |
      az extension|config|cache
      az ... delete-policy
  - id: cloud.google
    verdict: ask
    reason: This deletes Google Cloud resources or their data.
    safer: Describe them first, and take a snapshot.
    match: |
      gcloud ... delete|destroy|purge|rm|bulk-delete|delete-*
      gcloud sql backups restore
    unless: gcloud config|components|topic
  - id: cloud.others
    verdict: ask
    reason: This deletes cloud resources or their data.
    safer: List them first, and take a snapshot.
    match: |
      doctl|hcloud|linode-cli|linode|vultr-cli|scw|civo|exo|oci|ibmcloud|openstack|aliyun|yc|upctl|ovhcloud|metal|tccli|nova|cinder ... @delete|*-delete|*-rm|delete*|rebuild !context|config|plugin|auth
      cf delete*|purge-*
