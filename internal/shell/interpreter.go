package shell

import (
	"slices"
	"strings"
)

// language says how an interpreter takes code, and how that code is written.
type language struct {
	programs Set
	// code flags hold the code; values are all the flags that take a value.
	code, values Set
	comment      string
	// backquotes run a command, and calls need no brackets.
	backquotes bool
	// inline programs take their code as the first word.
	inline bool
}

var languages = []language{
	{programs: "python pypy py ipython", code: "-c", values: "-c -m -W -X", comment: "#"},
	{programs: "node nodejs deno bun tsx ts-node", code: "-e --eval -p --print", values: "-e --eval --print -r --require --import", comment: "//"},
	{programs: "ruby", code: "-e", values: "-e -r -I", comment: "#", backquotes: true},
	{programs: "perl", code: "-e -E", values: "-e -E -M -I", comment: "#", backquotes: true},
	{programs: "php", code: "-r", values: "-r -d", comment: "//", backquotes: true},
	{programs: "lua luajit", code: "-e", values: "-e -l", comment: "--"},
	{programs: "rscript julia", code: "-e", values: "-e", comment: "#"},
	{programs: "awk gawk mawk", values: "-F -v -f -i", comment: "#", inline: true},
}

func languageOf(program string) *language {
	program = strings.TrimRight(program, "0123456789.")
	for i := range languages {
		if languages[i].programs.Has(program) {
			return &languages[i]
		}
	}
	return nil
}

// IsInterpreter reports whether the parse reads the code that a program is given.
func IsInterpreter(program string) bool { return languageOf(program) != nil }

func (s *scope) interpret(l *language, c *Command) string {
	flags, rest := leading(c.Args, l.values)
	if len(rest) > 1 && Set("bun deno").Has(c.Name) && Set("run x").Has(rest[0]) {
		_, rest = leading(rest[1:], "")
	}
	switch module := slices.Index(c.Args, "-m"); {
	case flags.Has("-m") && l.values.Has("-m") && module >= 0:
		return s.run(c.Args[module+1:], c.Input)
	case flags.Has(l.code):
		return s.code(l, strings.Join(flags.Values(l.code), "\n"), c)
	case len(rest) == 0 && c.Input == Unknown && !l.inline:
		return s.run([]string{Unknown}, "")
	case len(rest) == 0 || stdinNames.Has(rest[0]):
		return s.code(l, c.Input, c)
	case l.inline:
		return s.code(l, rest[0], c)
	case rest[0] == "eval":
		return s.code(l, rest[len(rest)-1], c)
	case s.content(rest[0]) != localScript:
		return s.code(l, s.content(rest[0]), c)
	}
	// The script is a program like any other: php artisan, python manage.py.
	if IsKnown(programName(rest[0])) {
		return s.run(rest, c.Input)
	}
	return Unknown
}

// What the functions of the usual standard libraries do.
const (
	runners Set = "system popen Popen exec execSync execFile execFileSync spawn spawnSync shell_exec passthru proc_open " +
		"check_call check_output getoutput getstatusoutput execvp execv execl execlp capture2 capture3"
	// processCalls have names too common to count without their module.
	processCalls   Set = "run call execute"
	processModules Set = "subprocess sp os"
	treeRemovers   Set = "rmtree rm_rf rm_r remove_tree remove_dir remove_entry remove_entry_secure rimraf rimrafSync removeSync emptyDirSync"
	fileRemovers   Set = "unlink unlinkSync rm rmSync rm_f"
	fileModules    Set = "os fs File FileUtils Deno shutil promises require"
	fileWriters    Set = "writeFile writeFileSync appendFile appendFileSync createWriteStream file_put_contents writeTextFile " +
		"writeTextFileSync write_text write_bytes truncateSync chmod chmodSync"
	fileReaders Set = "readFile readFileSync file_get_contents readTextFile read_text read_bytes"
)

// code records the calls in code. Those that run a command or change a file become the command that they amount to.
func (s *scope) code(l *language, code string, c *Command) string {
	if !s.spend(len(code)) {
		return Unknown
	}
	calls, commands := s.calls(l, code)
	c.Calls = append(c.Calls, calls...)
	for _, command := range commands {
		s.fork().script(command, "")
	}
	for _, call := range calls {
		if Set("eval exec").Has(call.Name) && call.Receiver == "" && len(call.Args) > 0 {
			s.nested(func() string { return s.code(l, call.Args[0], c) })
		}
		s.effect(call, c)
	}
	return Unknown
}

func (s *scope) effect(call Call, c *Command) {
	name, args := call.Name, call.Args
	if Set("Path Pathname").Has(call.Receiver) || call.On != "" && IsKnown(call.On) {
		args = append([]string{call.On}, args...)
	}
	if len(args) == 0 {
		return
	}
	ofFiles := fileModules.Has(call.Receiver)
	switch recursive := strings.Contains(call.Source, "recursive"); {
	case runners.Has(name) || processCalls.Has(name) && (processModules.Has(call.Receiver) || strings.HasPrefix(call.Source, "[")):
		s.spawn(call.Args)
	case treeRemovers.Has(name) || recursive && Set("rm rmSync rmdir rmdirSync remove").Has(name):
		s.run([]string{"rm", "-r", "--", args[0]}, "")
	case fileRemovers.Has(name) || ofFiles && (name == "remove" || name == "delete"):
		s.run([]string{"rm", "--", args[0]}, "")
	case ofFiles && len(args) > 1 && Set("rename renameSync replace move mv symlink symlinkSync").Has(name):
		s.run([]string{"mv", "--", args[0], args[1]}, "")
	case ofFiles && len(args) > 1 && Set("copy copy2 copyfile copyFile copyFileSync cp cpSync").Has(name):
		s.run([]string{"cp", "--", args[0], args[1]}, "")
	case fileWriters.Has(name) || ofFiles && (name == "write" || name == "truncate"):
		c.Writes = append(c.Writes, Write{Path: args[0], Text: Unknown, Append: strings.Contains(name, "append")})
	case name == "open" && len(args) > 1 && strings.ContainsAny(args[1], "wax+"):
		c.Writes = append(c.Writes, Write{Path: args[0], Text: Unknown, Append: !strings.Contains(args[1], "w")})
	case name == "open" || fileReaders.Has(name) || ofFiles && name == "read":
		c.Reads = append(c.Reads, args[0])
	}
}

// spawn takes a line of shell, or a program and its arguments. One that is
// wholly unknown is left, like the rest of what a program computes.
func (s *scope) spawn(args []string) {
	switch {
	case len(args) == 0 || strings.HasPrefix(args[0], Unknown):
	case len(args) == 1 || strings.Contains(args[0], " "):
		// Python's exec takes code, and a pattern's takes any text.
		if _, err := parse(args[0]); err == nil {
			s.fork().script(args[0], "")
		}
	default:
		s.fork().run(args, "")
	}
}
