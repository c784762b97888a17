package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenter/tenter/internal/guard"
)

func (c *cli) rulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rules [PACK or ID]",
		Short: "List the guard's built-in rules, or show some in full",
		Args:  cobra.MaximumNArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return c.rules(strings.Join(args, "")) },
	}
}

func (c *cli) rules(name string) error {
	rules, err := guard.BuiltIn(name)
	if err != nil {
		return err
	}
	if len(rules) == 0 {
		return fmt.Errorf("no rule or pack is called %.60q; `tenter rules` lists them", name)
	}
	for _, r := range rules {
		c.out.line("%-28s %-6s %s", r.ID, r.Verdict, r.Reason)
		if name == "" {
			continue
		}
		c.out.line("  safer:  %s", r.Safer)
		for _, pattern := range r.Match {
			c.out.line("  match:  %s", pattern)
		}
		for _, pattern := range r.Unless {
			c.out.line("  unless: %s", pattern)
		}
	}
	return nil
}
