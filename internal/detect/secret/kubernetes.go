package secret

import "strings"

// sectionReach is how far above its kind a Secret's data is looked for: kubectl prints it first.
const sectionReach = 64 << 10

// lineNumber keeps its arrow apart from the tab: as neighbours they would become a class, which takes only ASCII.
const lineNumber = `(?:[ ]*\d+(?:\t|[:|] ?|→))?`

var (
	separator = lazyPattern(lineNumber + `---`)
	// blockLine is a line of a value that takes several.
	blockLine = lazyPattern(lineNumber + `[ ]{2,}([^\s#{}][^\r\n]{3,})`)
	blankLine = lazyPattern(lineNumber + `[ ]*(?:#|\r?\n)`)
	member    = lazyPattern(`,?"[^"]+":"([^"]*)"`)
)

// memberValues returns the strings of the compact JSON object that f matched.
func memberValues(f *finding) (secrets []extent, end int) {
	object := f.groups.at(1)
	members := matcher{text: f.text[:object.end]}
	for i := object.start; members.matchAt(member(), i); i = members.groups.at(0).end {
		secrets = members.appendValue(secrets, 1)
	}
	return secrets, object.end
}

// appendValue adds a group of the last match, unless it only stands for a secret.
func (m *matcher) appendValue(secrets []extent, n int) []extent {
	if v := m.group(n); len(v) < shortestPassword || isMask(v) || isReference(v) {
		return secrets
	}
	return append(secrets, m.groups.at(n))
}

// field is a line of YAML or of indented JSON, which may be numbered. Its groups
// are its indent, its name and its value.
var field = lazyPattern(lineNumber + `([ ]*(?:- )?)"?([\w.-]*)"?(?::[ ]+["']?([^\r\n]*?)["']?,?|:)[ ]*\r?(?m:$)`)

// secretData returns the values in the data of the Kubernetes Secret whose kind f matched.
func secretData(f *finding) (secrets []extent, end int) {
	kind := f.groups.at(0).start
	lines := matcher{text: f.text[:min(len(f.text), kind+glance)]} // A line that is no field may be very long.
	near := max(0, kind-glance)
	start := near + strings.LastIndexByte(f.text[near:kind], '\n') + 1
	if !lines.matchAt(field(), start) || lines.group(2) != "kind" {
		return nil, kind
	}
	lines = matcher{text: f.text, groups: lines.groups}
	depth, inData := len(lines.group(1)), false
	for end = lines.objectStart(start, depth); end < len(f.text); end = nextLine(f.text, end) {
		if !lines.matchAt(field(), end) {
			if end > start && lines.matchAt(separator(), end) {
				break
			}
			if inData && lines.matchAt(blockLine(), end) {
				secrets = lines.appendValue(secrets, 1)
			} else if !lines.matchAt(blankLine(), end) {
				inData = false
			}
			continue
		}
		indent, name := lines.group(1), lines.group(2)
		switch {
		case end > start && (len(indent) < depth || len(indent) == depth && (name == "kind" || name == "apiVersion")):
			return secrets, end
		case len(indent) <= depth:
			inData = name == "data" || name == "stringData"
		case inData:
			secrets = lines.appendValue(secrets, 3)
		}
	}
	return secrets, end
}

// objectStart walks up from the line at start to the first line of its object.
func (m *matcher) objectStart(start, depth int) int {
	for floor := max(0, start-sectionReach); start > floor; {
		above := floor + strings.LastIndexByte(m.text[floor:start-1], '\n') + 1
		if m.matchAt(separator(), above) {
			break
		}
		if m.matchAt(field(), above) && len(m.group(1)) <= depth {
			if name := m.group(2); name == "kind" || name == "apiVersion" || len(m.group(1)) < depth {
				break
			}
		}
		start = above
	}
	return start
}

func (m *matcher) group(n int) string {
	e := m.groups.at(n)
	return m.text[e.start:e.end]
}

func nextLine(text string, i int) int {
	line, _, _ := strings.Cut(text[i:], "\n")
	return min(len(text), i+len(line)+1)
}
