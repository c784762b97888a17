package copilot

import (
	"cmp"
	"strings"
	"sync"
)

// maxSubagents bounds the subagents remembered. Each is learnt again at its next event.
const maxSubagents = 4096

// lineage finds the user's session for a subagent, to which Copilot gives a
// session of its own and only the ID of its parent: perhaps another subagent.
type lineage struct {
	mu    sync.Mutex
	roots map[string]string
}

func (l *lineage) root(session, parent string) string {
	if parent == "" {
		return session
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	root := cmp.Or(l.roots[session], l.roots[parent], parent)
	if l.roots == nil || len(l.roots) >= maxSubagents {
		l.roots = map[string]string{}
	}
	// The IDs are parts of a payload, which must not stay in memory for their sake.
	l.roots[strings.Clone(session)] = strings.Clone(root)
	return root
}
