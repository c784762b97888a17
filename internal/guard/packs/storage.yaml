programs:
  - {names: rsync, values: -e --rsh --exclude --include --filter -f}
  - {names: gsutil, values: -o -h -u -i}
  - {names: mc mcli}
rules:
  - id: storage.delete
    verdict: ask
    reason: This deletes stored objects or a whole bucket.
    safer: List them first, or use the tool's dry run.
    match: |
      gsutil|s3cmd|s5cmd|s4cmd|mc|azcopy|b2|ossutil|swift|gdrive|dbxcli rm|rb|del|delete|remove|delete-*|expire !--fake
      b2 bucket|file delete
      mc admin ... @rm|decommission
      rclone delete|deletefile|purge|cleanup|rmdirs|dedupe !-n|-i|--interactive
      hdfs|hadoop dfs|fs -rm|-rmr|-expunge
      hdfs|hadoop namenode -format
  - id: storage.mirror
    verdict: ask
    reason: This deletes files as it copies, such as all that the destination has and the source lacks.
    safer: Run it with `--dry-run` first, or copy without deleting.
    match: |
      rsync --delete*|--del|--remove-source-files !-n|--list-only
      rclone sync|bisync|move !-n|-i|--interactive|--backup-dir
      aws s3 sync --delete
      gsutil rsync -d !-n
      gcloud storage rsync --delete-unmatched-destination-objects
      azcopy|az ~sync --delete-destination=true
      s3cmd|s5cmd sync --delete-removed|--delete !-n
      mc mirror --remove !--fake
      robocopy ~/mir|/purge !/l
    unless: rsync * /tmp/*|build/*|dist/*|out/*|./build/*|./dist/*|./out/* $
  - id: storage.backups
    verdict: ask
    reason: This deletes backups.
    safer: See which would go with the tool's dry run.
    match: |
      restic|rustic forget|prune !-n
      restic|rustic key remove
      restic|rustic rewrite --forget !-n
      borg|borgmatic delete|prune|compact|recreate|rdelete|repo-delete !-n
      kopia|velero|duplicacy|proxmox-backup-client|bup ... @delete|forget|uninstall
      duplicity remove-*|cleanup --force
      tarsnap -d|--nuke
