package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenter/tenter/internal/app"
	"github.com/tenter/tenter/internal/config"
	"github.com/tenter/tenter/internal/server"
)

func (c *cli) validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate [PATH...]",
		Short: "Check hook files",
		Long:  "Check hook files, or those that the server uses, and config.yaml. The exit status is 1 if any has an error.",
		RunE: func(_ *cobra.Command, paths []string) error {
			// config.yaml is checked in any case, and is no hook file.
			paths = slices.DeleteFunc(paths, func(path string) bool { return sameFile(path, c.dirs.Settings()) })
			snapshot, err := c.load(paths)
			if err != nil {
				return err
			}
			if len(snapshot.Files) == 0 {
				c.out.line("warning: found no hook file. A folder gives its *.yaml, *.yml and *.json, but not those in its subfolders.")
			}
			errs := printFindings(c.out, snapshot.Findings, true)
			c.out.line("%s in %s: %s, %s.", count(len(snapshot.Hooks), "hook"), count(len(snapshot.Files), "file"),
				count(errs, "error"), count(len(snapshot.Findings)-errs, "warning"))
			if errs > 0 {
				return errReported
			}
			return nil
		},
	}
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// hookPaths returns the given paths, or else those of the last server.
func (c *cli) hookPaths(given []string) ([]string, error) {
	if len(given) > 0 {
		return given, nil
	}
	options, err := server.LastOptions(c.dirs)
	return options.Hooks, err
}

// load reads the files as they are, with no last good versions.
func (c *cli) load(given []string) (*config.Snapshot, error) {
	paths, err := c.hookPaths(given)
	if err != nil {
		return nil, err
	}
	return config.Load(app.Sources(c.dirs, paths)), nil
}

// printFindings returns how many are errors.
func printFindings(out terminal, findings []config.Finding, warnings bool) (errs int) {
	for _, f := range findings {
		if !f.Warning {
			errs++
		} else if !warnings {
			continue
		}
		out.line("%s", f.String())
		if f.Fix != "" {
			out.line("%s", indent("fix: "+f.Fix, "  "))
		}
	}
	return errs
}
