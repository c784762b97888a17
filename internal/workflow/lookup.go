package workflow

import (
	"context"
	"fmt"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/expr"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/workflow/table"
)

// lookup gives the one row that matches or null, or with all a list of them.
type lookup struct {
	table table.Table
	where object
	all   bool
	as    string
	// at is the place of the file's name.
	at document.Finding
}

var lookupKeys = document.Keys[*lookup]{
	{Name: "file", Read: func(l *lookup, f document.Field) { l.table.Path = f.FilePath() }},
	{Name: "where", Read: func(*lookup, document.Field) {}},
	{Name: "all", Read: func(l *lookup, f document.Field) { l.all = f.Bool() }},
	{Name: "ignoreCase", Read: func(l *lookup, f document.Field) { l.table.IgnoreCase = f.Bool() }},
}

func readLookup(r *reader, entry document.Field) action {
	f := entry.Get("lookup")
	file, as := f.Get("file"), entry.Get("as")
	l := &lookup{where: r.object(f.Get("where")), at: file.Finding()}
	lookupKeys.ReadMap(l, f)
	if !table.Takes(file.Peek()) {
		file.Fail(file.Describe()+"; it must name a .csv, .tsv, .json or .yaml file", "Write its path, as in file: tables/people.csv.")
	}
	if len(l.where) == 0 {
		f.Fail("a lookup needs where", "Add where:, and under it each column with the value to find.")
	}
	for _, m := range l.where {
		l.table.Columns = append(l.table.Columns, m.name)
	}
	if as.IsBlank() {
		as.Fail("a lookup needs a name for what it finds", "Add as: NAME, beside lookup.")
	} else {
		l.as = r.define(as, as.Trimmed())
	}
	return l
}

func (l *lookup) do(ctx context.Context, r *run) (string, error) {
	values := make([]hook.JSON, len(l.where))
	for i, m := range l.where {
		v, err := m.value.Eval(ctx, r.vars)
		if err == nil {
			_, err = plain(v)
		}
		if err != nil {
			return "", fmt.Errorf("where.%s: %w", m.name, err)
		}
		values[i] = v
	}
	rows, err := l.table.Find(values)
	if err != nil {
		return "", err
	}
	found, err := l.valueOf(rows)
	if err == nil {
		r.vars.Set(l.as, found)
	}
	return fmt.Sprintf("rows found: %d", len(rows)), err
}

func (l *lookup) valueOf(rows []hook.JSON) (hook.JSON, error) {
	switch {
	case l.all:
		var list []byte
		for _, row := range rows {
			if list = append(append(list, row...), ','); len(list) > hook.MaxEventBytes {
				return "", expr.ErrTooLarge
			}
		}
		return enclose("[", list, "]"), nil
	case len(rows) == 0:
		return "null", nil
	case len(rows) == 1:
		return rows[0], nil
	default:
		return "", fmt.Errorf("%d rows of %s match, where at most one may", len(rows), l.table.Path)
	}
}
