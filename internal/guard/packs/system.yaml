programs:
  - {names: shutdown, values: -h}
  - {names: crontab, values: -u}
rules:
  - id: system.fork-bomb
    verdict: block
    reason: This starts processes until the machine stops.
    safer: Do not run it.
  - id: system.power
    verdict: ask
    reason: This shuts the machine down, or ends every process on it.
    safer: Restart only the service that needs it.
    match: |
      shutdown !-c|-k|/a|--show
      reboot|halt|poweroff|killall5|stop-computer|restart-computer
      systemctl reboot|poweroff|halt|kexec|rescue|emergency
      init|telinit 0|1|6
      kill -9|-KILL|-SIGKILL|-TERM|-s -1
      kill 1 $ !-0|-l|-HUP|-1
  - id: system.delete-config
    verdict: ask
    reason: This deletes accounts, schedules, keys, logs or firewall rules that the machine keeps nowhere else.
    safer: Export them first, and remove only the one entry.
    match: |
      crontab -r
      userdel|remove-localuser|remove-aduser *
      deluser * $
      homectl remove
      postsuper -d
      ykman ... reset
      iptables|ip6tables -F|--flush
      nft flush ruleset
      ufw reset
      journalctl --vacuum-*
      gpg|gpg2 --delete-secret-key*|--delete-secret-and-public-key*
      security delete-keychain
      reg delete
      wevtutil cl|clear-log
      clear-eventlog|clear-recyclebin|trash-empty
      bcdedit /delete|/deletevalue
      sc|schtasks delete|/delete
      wsl --unregister
