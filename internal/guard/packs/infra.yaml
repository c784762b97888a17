programs:
  - {names: terraform tofu terragrunt tf, values: -var -var-file -target -out -state}
  - {names: cdk aws-cdk cdktf cdklocal}
  - {names: serverless sls}
  - {names: pulumi, values: -s --stack -C --cwd}
rules:
  - id: infra.destroy
    verdict: ask
    reason: This destroys all the infrastructure of a stack.
    safer: Read the plan first, as with `terraform plan -destroy` or `pulumi destroy --preview-only`.
    match: |
      terraform destroy|destroy-all
      terraform run-all|run|stack ~destroy !plan
      terraform ~apply -destroy
      pulumi destroy|down|dn
      cdk destroy
      serverless|sst remove
      sam|copilot|amplify|ampx|sceptre|chalice|arc delete|destroy
      copilot app|env|svc|job|pipeline delete
      azd down
      atmos|terramate|terraspace|waypoint|juju|bosh|nixops|kitchen|zappa ... destroy*|down|undeploy|delete-*|remove-*|kill-controller|clean !plan
      aws-nuke|cloud-nuke ~nuke|run|aws|--no-dry-run !help
  - id: infra.unreviewed
    verdict: ask
    reason: This applies changes that nobody has read, and they may replace or delete resources.
    safer: Save a plan, show it, and apply that plan.
    match: |
      terraform ~apply -auto-approve|-replace
      pulumi up|update --skip-preview|-f|-y|--yes
      ansible -a=*state=absent*|--args=*state=absent* !-C|--check
  - id: infra.state
    verdict: ask
    reason: This deletes or overwrites the record of what exists.
    safer: Export the state first.
    match: |
      terraform state rm|push
      terraform workspace|env delete
      terraform force-unlock
      pulumi stack|state|env rm|delete|remove
      pulumi stack import
      knife ... delete
