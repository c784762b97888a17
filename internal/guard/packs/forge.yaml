programs:
  - {names: gh, speaks: http, values: -R --repo -X --method -H --header -f -F --field --raw-field -q --jq -t --title -b --body}
  - {names: glab, speaks: http, values: -R --repo -X --method -H --header -f -F --field --raw-field -t --title}
rules:
  - id: forge.delete-repository
    verdict: block
    reason: This deletes a repository with its issues and releases.
    safer: Archive it, or let the user delete it.
    match: gh|glab|tea repo|repos delete|rm
  - id: forge.delete
    verdict: ask
    reason: This deletes releases, issues, secrets or other records that Git does not hold.
    safer: Close or disable it instead.
    match: |
      gh|glab|tea * @delete !search|cache|alias|extension|extensions|ext|config|api|help|label|browse
      gh|glab repo deploy-key|autolink delete
      gh|glab project item-delete|field-delete
      gh|glab api -X=delete|--method=delete
      gh repo sync --force
      gh|glab repo archive|transfer
  - id: forge.ci
    verdict: ask
    reason: This deletes a CI system's jobs, runners, secrets or history.
    safer: Disable it instead.
    match: |
      circleci|travis|drone|woodpecker-cli|bk|jenkins-cli|jcli ... @delete|remove-secret|clear-queue
      java -jar ~*jenkins-cli* ~delete-*|clear-queue
      gitlab-runner unregister
  - id: forge.packages
    verdict: ask
    reason: This withdraws a published package or image that others may depend on.
    safer: Publish a fixed version.
    match: |
      npm|pnpm|yarn ~unpublish !run|view|info|search|help|install|add
      cargo|gem yank !--undo
      dotnet nuget delete
      nuget delete
      pod trunk delete
      skopeo|crane|oras|regctl|jf|jfrog|cloudsmith|hf|huggingface-cli ... delete|del|rm|repo-delete !cache|config
