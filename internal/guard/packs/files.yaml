programs:
  - {names: shred, values: -n --iterations -s --size --random-source}
  - {names: truncate, values: -s --size -r --reference}
  - {names: tar gtar, values: -f --file -C --directory --exclude}
  - {names: cp, values: -t --target-directory -S}
  - {names: mv, values: -t --target-directory -S}
  - {names: install, values: -t --target-directory -m -o -g}
  - {names: remove-item, values: -Path -LiteralPath -ErrorAction -Filter -Include -Exclude}
rules:
  - id: files.delete-root
    verdict: block
    reason: This deletes a home folder or part of the system.
    safer: Name the files to remove.
  - id: files.delete-project
    verdict: block
    reason: This deletes the whole project or its history.
    safer: Name the files to remove, or work in a fresh clone.
  - id: files.delete-outside
    verdict: ask
    reason: This deletes files outside the project for good.
    safer: Move them to a temporary folder.
  - id: files.delete-tree
    verdict: ask
    reason: This deletes many files that are not build output.
    safer: Use `git rm`, which keeps them in history, or name each file.
  - id: files.delete-data
    verdict: ask
    reason: This deletes a database, a key or state that Git is unlikely to hold.
    safer: Rename it instead.
  - id: files.delete-unknown
    verdict: ask
    reason: What this deletes is known only when it runs.
    safer: List the paths first, then name them.
  - id: files.empty
    verdict: ask
    reason: This destroys a file's contents.
    safer: Copy it first.
    match: |
      clear-content *
      sdelete|sdelete64 *
  - id: files.overwrite
    verdict: ask
    reason: This replaces or changes a file that the system or the user's login depends on.
    safer: Keep a copy, and edit only the lines that must change.
  - id: files.break-system
    verdict: block
    reason: This moves a home or system folder, or changes who may use all of it.
    safer: Name the files that need the change.
