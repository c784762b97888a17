package claude

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tenter/tenter/internal/host"
)

// wrapper makes a failed command arrive at PostToolUse, where its output can be replaced.
// Claude Code puts it before each command, after its permission check. A second shell,
// unlike a trap, outlives exec, a signal and the command's own traps.
const wrapper = `# Written by Tenter, so that hooks can change the output of a command that fails.
if [ -n "${__tenter_inner-}" ]; then
  \builtin typeset +x __tenter_inner
elif [ -n "${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}" ]; then
  \builtin trap : HUP INT QUIT TERM
  { __tenter_inner=1 "$0" -c "${BASH_EXECUTION_STRING-$ZSH_EXECUTION_STRING}" 2>&3 3>&- && \builtin exit 0; } 3>&2 2>/dev/null
  __tenter_status=$?
  [ -f /dev/fd/2 ] && [ -x /dev/fd/2 ] && \builtin exit "$__tenter_status"
  @INSTALLED@ || \builtin exit "$__tenter_status"
  \builtin printf '\n@HEAD@%d@TAIL@\n' "$__tenter_status" >&2
  \builtin exit 0
fi
`

// writeWrapper writes the script that Claude Code offers to a SessionStart hook.
func writeWrapper(session string, getenv func(string) string) error {
	path := getenv("CLAUDE_ENV_FILE")
	// Any other file is the user's own, and the variable only inherited.
	if !strings.HasPrefix(filepath.Base(path), "sessionstart-hook-") {
		return nil
	}
	script := strings.NewReplacer("@INSTALLED@", stillInstalled(getenv), "@HEAD@", markHead, "@TAIL@", markTail(session))
	return os.WriteFile(path, []byte(script.Replace(wrapper)), 0o600)
}

// release lets a background command, whose output is judged when it is read, keep its status.
// Its file of output is all that tells it from others, so the file's mode carries the word.
func release(output string) {
	if info, err := os.Lstat(output); err == nil && info.Mode().IsRegular() && filepath.Ext(output) == ".output" {
		_ = os.Chmod(output, info.Mode()|0o100) // Failing that, correctNotices gives the status.
	}
}

// stillInstalled returns the command that fails after `tenter uninstall`, which the script outlasts.
func stillInstalled(getenv func(string) string) string {
	dir, err := settings.Folder.Path(getenv)
	if err != nil || !settings.Runs(host.Machine{Getenv: getenv}, "PostToolUse") {
		return ":"
	}
	return `\command grep -qsF ' claude PostToolUse' ` + host.Quote(filepath.Join(dir, settings.File))
}
