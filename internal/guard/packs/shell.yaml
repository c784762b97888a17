rules:
  - id: shell.unparsed
    verdict: ask
    reason: The command cannot be parsed, so what it does is not known.
    safer: Mend its syntax, or split it into smaller commands.
  - id: shell.unknown-program
    verdict: ask
    reason: It runs text that is known only when it runs, such as a download or a variable.
    safer: Save the script and read it first, or name the program.
  - id: shell.no-command
    verdict: ask
    reason: The input of this shell tool holds no command that the guard can find.
    safer: Pass the command as text, in `command`.
