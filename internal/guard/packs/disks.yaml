programs:
  - {names: lvresize, values: -L --size -l --extents}
  - {names: parted, values: -a --align}
  - {names: wipefs, values: -o --offset -t --types -O --output}
rules:
  - id: disks.overwrite
    verdict: block
    reason: This writes over a device and all that it holds.
    safer: Write to an image file, and leave devices to the user.
    match: |
      blkdiscard|nwipe|scrub|blkzone ~/dev/* !report
      badblocks -w
      ddrescue * /dev/*
      hdparm --security-erase*|--trim-sector-ranges*|--write-sector|--make-bad-sector|--sanitize-*erase|--dco-restore
      nvme format|sanitize|delete-ns|write-zeroes|write
      sg_format|sg_sanitize ~/dev/*
      flashrom -w|--write|-E|--erase
      flash_erase|flash_eraseall|flashcp|nandwrite|ubiformat ~/dev/*
      f3probe --destructive
      fastboot erase|format|format:*
      fastboot -w
  - id: disks.format
    verdict: block
    reason: This formats a disk or wipes its signatures.
    safer: Check the device with `lsblk -f`, and let the user run it.
    match: |
      mkfs|mkfs.*|mke2fs|mkswap|mkdosfs|mkntfs|mkexfatfs|newfs|newfs_* * !--no-action
      wipefs -a|--all|-o|--offset !-n|--no-act
      diskutil erase*|zerodisk|randomdisk|secureerase|reformat|partitiondisk
      diskutil apfs|ap|cs|corestorage|appleraid delete*|erase*
      asr restore --erase
      format|format.com ~*:|*:/
      format-volume|clear-disk|initialize-disk
    unless: |
      mkfs|mkfs.*|mke2fs|mkswap|mkdosfs|wipefs ~/tmp/*|*.img|*.raw !/dev/*|@unknown
      mkswap *swapfile
      mke2fs|mkfs.ext* -n
      mkfs.xfs|newfs* -N
  - id: disks.partition
    verdict: ask
    reason: This changes a partition table, which can make a disk's data unreachable.
    safer: Save the table first with `sfdisk --dump`.
    match: |
      fdisk|gdisk|cfdisk|cgdisk|sfdisk * !-l|--list|-x|--list-details|-d|--dump|-J|--json|-s|--show-size|-V|--verify|-F|--list-free|-n|--no-act|-g
      sfdisk --delete !-n|--no-act
      sgdisk -Z|-z|--zap|--zap-all|-o|--clear|-d|--delete|-n|--new|-l|--load-backup|-R|--replicate !-P|--pretend
      parted ~rm|mklabel|mktable|mkpart|mkpartfs|mkfs|resizepart|resize
      gpart destroy|delete
      diskpart|remove-partition|remove-virtualdisk|remove-storagepool
    unless: fdisk|gdisk|cfdisk|sfdisk|sgdisk|parted ~/tmp/*|*.img|*.raw !/dev/*|@unknown
  - id: disks.volumes
    verdict: ask
    reason: This removes or shrinks a volume, a pool, an array or its snapshots.
    safer: Check that a backup lies on another device.
    match: |
      lvremove|vgremove|pvremove|lvreduce|vgreduce|pvcreate * !-t|--test
      lvm lvremove|vgremove|pvremove|lvreduce|vgreduce|pvcreate !-t|--test
      lvresize -L=-*|--size=-*|-l=-*|--extents=-* !-t|--test
      lvconvert --merge|--mergesnapshot
      dmsetup remove|remove_all|wipe_table|clear
      zfs destroy|rollback !-n
      zfs receive|recv -F !-n
      zpool destroy|labelclear|remove|detach !-n
      zpool create -f !-n
      btrfs su*|d* del*|rem*
      btrfs check --repair|--init-csum-tree|--init-extent-tree
      btrfs rescue zero-log
      xfs_repair -L
      mdadm --zero-superblock|--create|-C|--stop|-S|--remove|-r|--fail|--grow
      stratis pool|filesystem|fs destroy
      snapper|tmutil delete*|rm|remove|rollback
      timeshift --delete|--delete-all
      vssadmin|wbadmin delete
      wmic shadowcopy ~delete
      ceph ... rm|delete|purge|destroy|zap !config
      ceph-volume lvm zap
      rbd|rados|radosgw-admin|gluster ... rm|remove|purge|delete|rmpool
  - id: disks.encryption
    verdict: block
    reason: This destroys the keys of an encrypted volume, and with them its data.
    safer: Save the header with `cryptsetup luksHeaderBackup`, and let the user run it.
    match: |
      cryptsetup luksformat|erase|lukserase|lukskillslot|luksremovekey|luksheaderrestore
      systemd-cryptenroll --wipe-slot
      tpm2_clear|clear-tpm
