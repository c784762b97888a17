package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// redirected walks a statement with redirections. They become a command with no name.
func (s *scope) redirected(stmt *syntax.Stmt, in string) string {
	files := &Command{Dir: s.dir, Via: s.via, Remote: s.remote}
	stdout := -1
	for _, r := range stmt.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			in = s.heredoc(r)
		case syntax.WordHdoc:
			in = s.joined(r.Word) + "\n"
		case syntax.RdrIn:
			target := s.joined(r.Word)
			files.Reads = append(files.Reads, target)
			in = s.content(target)
		case syntax.DplIn:
			s.joined(r.Word)
		default:
			target := s.joined(r.Word)
			if r.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == "" {
				continue
			}
			if r.N == nil || r.N.Value == "1" {
				stdout = len(files.Writes)
			}
			appends := r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.RdrInOut
			files.Writes = append(files.Writes, Write{Path: target, Text: Unknown, Append: appends})
		}
	}
	out := s.command(stmt.Cmd, in)
	s.spend(len(out))
	if stdout >= 0 {
		files.Writes[stdout].Text = out
		s.remember(files.Writes[stdout])
		out = ""
	}
	if len(files.Reads)+len(files.Writes) > 0 {
		s.commands = append(s.commands, files)
	}
	return out
}

func (s *scope) heredoc(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit()
	}
	var f fields
	s.parts(&f, r.Hdoc.Parts, inHeredoc)
	return strings.Join(f.end(), " ")
}

func (s *scope) remember(w Write) {
	if s.files == nil {
		s.files = map[string]string{}
	}
	name := Resolve(s.dir, w.Path)
	if w.Append {
		w.Text = s.files[name] + w.Text
	}
	if s.spend(len(w.Text)) {
		s.files[name] = w.Text
	}
}

// pipes is the folder of the files that <(...) gives.
const pipes = "/dev/fd/"

// content returns what the line has put in a file.
func (s *scope) content(file string) string {
	if file == "/dev/null" {
		return ""
	}
	if text, ok := s.files[Resolve(s.dir, file)]; ok && (text != Unknown || strings.HasPrefix(file, pipes)) {
		return text
	}
	return localScript
}
