package expr

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/tenter/tenter/internal/shell"
)

// shellFunctions declares commands(line) and commands(line, cwd), which give the guard's parse.
func shellFunctions() cel.EnvOption {
	result := cel.ListType(cel.MapType(cel.StringType, cel.DynType))
	return cel.Function("commands",
		cel.Overload("commands_string", []*cel.Type{cel.StringType}, result,
			cel.UnaryBinding(func(line ref.Val) ref.Val { return commands(line, types.String("")) })),
		cel.Overload("commands_string_string", []*cel.Type{cel.StringType, cel.StringType}, result, cel.BinaryBinding(commands)))
}

func commands(line, dir ref.Val) ref.Val {
	text, isText := line.(types.String)
	folder, isFolder := dir.(types.String)
	if !isText || !isFolder {
		return types.NewErr("commands needs strings")
	}
	found, err := shell.Parse(string(text), shell.Place{Dir: string(folder)})
	if err != nil {
		return types.NewErr("the command cannot be parsed: %v", err)
	}
	list := make([]map[string]any, len(found))
	for i, c := range found {
		list[i] = describeCommand(c)
	}
	return types.DefaultTypeAdapter.NativeToValue(list)
}

func describeCommand(c *shell.Command) map[string]any {
	var args, flags, words, writes []string
	known := shell.IsKnown(c.Name)
	for _, arg := range c.Args {
		args, known = append(args, shell.Show(arg)), known && shell.IsKnown(arg)
	}
	split := shell.Split(args, "")
	for _, flag := range split.Flags {
		flags = append(flags, flag.Name)
	}
	words = split.Texts()
	for _, w := range c.Writes {
		writes = append(writes, shell.Show(shell.Resolve(c.Dir, w.Path)))
	}
	return map[string]any{
		"name": shell.Show(c.Name), "args": args, "flags": flags, "words": words, "known": known,
		"dir": shell.Show(c.Dir), "input": shell.Show(c.Input), "writes": writes, "via": c.Via, "remote": c.Remote,
	}
}
