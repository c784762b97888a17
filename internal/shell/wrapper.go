package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// wrapper is a program that runs another.
type wrapper struct {
	programs Set
	// path holds the subcommands that lead to it, each a set of choices.
	path []Set
	// values are its flags that take a value. Of those, script ones hold shell
	// text and chdir ones a folder. With an inert flag it runs nothing.
	values, script, chdir, inert Set
	// own are subcommands that only look like a program to run.
	own Set
	// operands is how many words, such as a host, come before the command.
	operands int
	// joins means that a shell gets the words as one line; dashes that the
	// command comes only after --; flagged that it comes only in a script flag.
	joins, dashes, flagged bool
	remote                 bool
	// types means that the line goes to any running program, so it need not be shell.
	types bool
}

const (
	kubeValues      Set = "-n --namespace -c --container --context --cluster --kubeconfig --user -s --server --as -f --image"
	containerValues Set = "-H --host -c --context --config -l --log-level -f --file -p --project-name --project-directory --profile " +
		"-e --env --env-file -u --user -w --workdir -v --volume --volumes-from --mount --name --network --net --publish --platform " +
		"--entrypoint --label -m --memory --cpus --gpus -h --hostname --add-host --cap-add --cap-drop --device --restart --pull --index --link " +
		"--shm-size --ulimit --tmpfs --dns --expose --pid --ipc --security-opt --log-driver --log-opt --group-add --runtime --userns --sysctl"
	containerTools Set = "docker podman nerdctl docker-compose podman-compose"
	runnerValues   Set = "-p --package --from --with --python --group --extra --project --directory --env-file --spec " +
		"-n --name --prefix -w --workspace --filter -F -C --dir --cwd -e --environment"
)

var wrappers = []wrapper{
	{programs: "sudo doas pkexec run0 gsudo", values: "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -r -t -T -U", chdir: "-D --chdir", inert: "-l --list -e"},
	{programs: "env cross-env", values: "-u --unset -C --chdir -S --split-string -P", script: "-S --split-string", chdir: "-C --chdir"},
	{programs: "command", inert: "-v -V"},
	{programs: "builtin nohup setsid busybox toybox caffeinate unbuffer chronic noglob nocorrect fakeroot torsocks proxychains proxychains4 winpty xvfb-run unshare"},
	{programs: "exec", values: "-a"},
	{programs: "nice ionice", values: "-n -c --adjustment --class"},
	{programs: "time strace ltrace stdbuf", values: "-f --format -o --output -e -i -s"},
	{programs: "timeout gtimeout", values: "-s --signal -k --kill-after", operands: 1},
	{programs: "taskset chrt gosu su-exec", operands: 1},
	{programs: "flock", values: "-w --timeout -E -c --command", script: "-c --command", operands: 1},
	{programs: "watch", values: "-n --interval", joins: true},
	{programs: "su runuser sg script nix-shell", values: "-c --command --run -s --shell -u -g", script: "-c --command --run", flagged: true},
	{programs: "systemd-run", values: "-u --unit -p --property -E --uid --gid --on-active --on-calendar"},
	{programs: "sshpass", values: "-p -f -d"},
	{programs: "tmux", path: []Set{"new new-session new-window split-window run-shell"}, values: "-s -t -n -c -L -S", joins: true},
	{programs: "tmux", path: []Set{"send send-keys"}, values: "-t -c -L -S", joins: true, types: true},
	{programs: "screen", values: "-S -c", inert: "-r -x -X -ls"},
	{programs: "at batch", flagged: true},

	{programs: "npx bunx pnpx uvx", values: runnerValues + " -c --call", script: "-c --call"},
	{programs: "npm pnpm yarn", path: []Set{"exec dlx x"}, values: runnerValues + " -c --call", script: "-c --call"},
	{programs: "pnpm yarn", values: runnerValues, own: "rm install ln unlink"},
	{programs: "uv", path: []Set{"tool"}, values: runnerValues, operands: 1},
	{programs: "uv poetry pipenv pdm hatch rye pipx conda mamba micromamba pixi yarn pnpm", path: []Set{"run"}, values: runnerValues},
	{programs: "go", path: []Set{"run tool"}},
	{programs: "bundle composer asdf rbenv pyenv", path: []Set{"exec"}},
	{programs: "git", path: []Set{"submodule bisect", "foreach run"}, values: "-C -c", joins: true},
	{programs: "git", path: []Set{"rebase"}, values: "-C -c -x --exec", script: "-x --exec", flagged: true},
	{programs: "repo", path: []Set{"forall"}, values: "-c --command", script: "-c --command", flagged: true},
	{programs: "direnv", path: []Set{"exec"}, operands: 1},
	{programs: "aws-vault mise op doppler infisical chamber dotenv dotenvx", dashes: true},
	{programs: "railway", path: []Set{"run"}, values: "-s --service -e --environment"},

	{programs: "ssh autossh mosh", values: "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w -B", operands: 1, joins: true, remote: true},
	{programs: "chroot arch-chroot", operands: 1, remote: true},
	{programs: "nsenter wsl", values: "-t --target -d --distribution --user", remote: true},
	{programs: "kubectl oc k", path: []Set{"exec rsh"}, values: kubeValues, operands: 1, remote: true},
	{programs: "kubectl oc k", path: []Set{"run debug"}, values: kubeValues, dashes: true, remote: true},
	{programs: containerTools, path: []Set{"exec run"}, values: containerValues, operands: 1, remote: true},
	{programs: containerTools, path: []Set{"compose container", "exec run"}, values: containerValues, operands: 1, remote: true},
	{programs: "lxc incus multipass", path: []Set{"exec"}, operands: 1, remote: true},
	{programs: "adb", path: []Set{"shell"}, values: "-s", joins: true, remote: true},
	{programs: "heroku", path: []Set{"run"}, values: "-a --app -r --remote", joins: true, remote: true},
	{programs: "vagrant fly flyctl", path: []Set{"ssh"}, values: "-c -C --command", script: "-c -C --command", flagged: true, remote: true},
	{programs: "gcloud", path: []Set{"compute", "ssh"}, values: "--command --project", script: "--command", flagged: true, remote: true},
	{programs: "az", path: []Set{"vm vmss aks", "run-command command"}, values: "--scripts --script --command -c", script: "--scripts --script --command -c", flagged: true, remote: true},
	{programs: "aws", path: []Set{"ecs", "execute-command"}, values: "--command --profile --region", script: "--command", flagged: true, remote: true},
	{programs: "ansible", values: "-a --args", script: "-a --args", flagged: true, remote: true},
}

// unwrap follows the command inside a wrapper. The last row that fits is the most exact.
func (s *scope) unwrap(c *Command) (out string, ok bool) {
	for i := len(wrappers) - 1; i >= 0; i-- {
		w := &wrappers[i]
		if !w.programs.Has(c.Name) {
			continue
		}
		if args, ok := w.enter(c.Args); ok {
			return s.inside(c).wrapped(w, args, c.Input), true
		}
	}
	return "", false
}

// enter returns the arguments after the wrapper's subcommands.
func (w *wrapper) enter(args []string) ([]string, bool) {
	for _, choices := range w.path {
		if _, args = leading(args, w.values); len(args) == 0 || !choices.Has(args[0]) {
			return nil, false
		}
		args = args[1:]
	}
	return args, true
}

// split returns the wrapper's own flags, and the command.
func (w *wrapper) split(args []string) (Args, []string) {
	dashes := slices.Index(args, "--")
	switch {
	case dashes >= 0 && (w.dashes || w.flagged || w.values == kubeValues):
		return Split(args[:dashes], w.values), args[dashes+1:]
	case w.dashes || w.flagged:
		return Split(args, w.values), nil
	}
	flags, rest := leading(args, w.values)
	if w.operands > 0 && len(rest) > 0 {
		var more Args
		more, rest = leading(rest[1:], w.values)
		flags.Flags = append(flags.Flags, more.Flags...)
	}
	return flags, rest
}

func (s *scope) wrapped(w *wrapper, args []string, in string) string {
	flags, argv := w.split(args)
	if flags.Has(w.inert) || flags.Has("--help") {
		return strings.Join(argv, " ") // What `command -v` prints.
	}
	if w.remote {
		s.remote, s.vars, s.env, s.dir, s.home = true, nil, nil, someProject, someHome
	}
	if flags.Has(w.chdir) {
		s.cd(flags.Value(w.chdir))
	}
	// In `env $(cat .env) cmd` the file holds variables.
	if len(argv) > 1 && argv[0] == localScript && s.via[len(s.via)-1] == "env" {
		argv = argv[1:]
	}
	for len(argv) > 0 && !w.joins {
		name, value, ok := strings.Cut(argv[0], "=")
		if !ok && argv[0] != "-" || !s.spend(16*len(s.env)) {
			break
		}
		s.set(name, value)
		s.env, argv = append(slices.Clip(s.env), name), argv[1:]
	}
	switch {
	case flags.Has(w.script):
		return s.script(flags.Value(w.script)+" "+strings.Join(argv, " "), in)
	case len(argv) == 0 && in != "" && IsKnown(in) && (w.joins || w.flagged || flags.Has("-s -i")):
		return s.script(in, "")
	case len(argv) == 0 || w.own.Has(argv[0]):
		return Unknown
	case w.types:
		return s.typed(strings.Join(argv, " "))
	case w.joins:
		return s.script(strings.Join(argv, " "), in)
	}
	return s.run(argv, in)
}

// typed walks text as far as it is shell.
func (s *scope) typed(text string) string {
	earlier := s.err
	if s.script(text, ""); !s.spent && errors.As(s.err, new(syntax.ParseError)) {
		s.err = earlier
	}
	return Unknown
}
