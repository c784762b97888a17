programs:
  - names: git hub
    abbreviates: true
    values: -C -c --git-dir --work-tree --namespace --config-env --message --source --push-option --exclude -e -b -B --orphan
rules:
  - id: git.reset-hard
    verdict: ask
    reason: This throws away uncommitted work.
    safer: Run `git stash` first, or use `git reset --soft` or `--keep`.
    match: |
      git reset --hard|--merge
      git read-tree --reset -u
  - id: git.discard
    verdict: ask
    reason: This overwrites uncommitted changes.
    safer: Run `git stash` first.
    match: |
      git checkout --=*
      git checkout -f|--force|--pathspec-from-file|--ours|--theirs
      git checkout ~.|./*|:/|*/|*.go|*.py|*.js|*.ts|*.tsx|*.jsx|*.rs|*.java|*.rb|*.c|*.h|*.json|*.md|*.txt|*.yaml|*.yml|*.html|*.css
      git checkout ~*.cpp|*.cc|*.hpp|*.cs|*.php|*.kt|*.swift|*.sh|*.sql|*.tf|*.toml|*.xml|*.vue|*.scss
      git checkout * * !-b|-B|--orphan|-t|--track|--conflict
      git restore !--staged|-S
      git restore --worktree|-W
      git switch -f|--force|--discard-changes
      git checkout-index -f|--force
      git rm -f|--force !--cached|-n
      git worktree remove -f|--force
      git submodule deinit -f|--force
  - id: git.clean
    verdict: ask
    reason: This deletes untracked files, which Git cannot bring back.
    safer: See what it would take with `git clean -n`, or use `git stash -u`.
    match: git clean -f|--force|-c=*requireForce* !-n|-i|--interactive
  - id: git.drop-stash
    verdict: ask
    reason: This deletes stashed work.
    safer: Keep it with `git stash branch NAME`.
    match: git stash drop|clear
  - id: git.delete-branch
    verdict: ask
    reason: This deletes or moves a branch whose commits may be nowhere else.
    safer: Use `git branch -d`, which refuses to lose commits.
    match: |
      git branch -D|-f|--force
      git update-ref -d
  - id: git.force-push
    verdict: ask
    reason: This overwrites commits on the remote, other people's too.
    safer: Use `--force-with-lease` on a branch of your own.
    match: |
      git push -f|--force|--mirror !-n
      git push ~+* !-n
  - id: git.delete-remote
    verdict: ask
    reason: This deletes branches or tags on the remote.
    safer: Check that they are merged, and let the user delete them.
    match: |
      git push -d|--delete|--prune !-n
      git push ~:* !-n|:
  - id: git.rewrite-history
    verdict: ask
    reason: This rewrites all history, or removes the means to recover lost commits.
    safer: Do it in a fresh clone.
    match: |
      git filter-branch|filter-repo !--analyze|--version
      git-filter-repo|bfg !--analyze|--version
      git reflog expire|delete|drop !-n
      git gc --prune=now|--prune=all
      git prune !-n
      git lfs prune -f|--force !-d
  - id: git.other-systems
    verdict: ask
    reason: This throws away uncommitted work or history.
    safer: Shelve or commit the work first.
    match: |
      hg purge|strip|rollback !-p|--print
      hg revert|update|up -C|--clean|--no-backup
      svn revert
      svn cleanup --remove-unversioned
      svn @rm ~*://*
      bzr|brz clean-tree|revert|uncommit
      fossil clean|revert !-n
      darcs obliterate|revert
      p4 revert|clean !-n|-k|-a
      p4 obliterate -y
      dvc destroy|gc !--dry
