package detect

import "cmp"

// longestSubject tells a name from a text.
const longestSubject = 200

// Level follows the members of one JSON object or list, to name their values for a finder.
type Level struct {
	// Member is the current member's name. A list's items take that of the list.
	Member string
	// subject is what a member named value holds: the object's own name, or the one that it states.
	subject string
}

// Inner returns the level of an object or list that starts here.
func (l *Level) Inner() Level { return Level{Member: l.Member, subject: l.Member} }

// NameOf returns the name of the current member's text. In {"name": "DB_PASSWORD", "value": "x"}, that of x is DB_PASSWORD.
func (l *Level) NameOf(text string) string {
	switch l.Member {
	case "name", "Name", "key", "Key", "keyName", "ParameterKey":
		if len(text) <= longestSubject {
			l.subject = text
		}
	case "value", "Value", "ParameterValue":
		return cmp.Or(l.subject, l.Member)
	}
	return l.Member
}
