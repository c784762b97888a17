package document

import (
	"regexp"
	"strings"

	"github.com/agnivade/levenshtein"
)

// VariableName fits the name of an environment variable.
var VariableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// fold makes on-demand, on_demand and OnDemand one word.
func fold(word string) string { return separators.Replace(strings.ToLower(word)) }

// Nearest returns the known word of which word is a likely misspelling, or "".
func Nearest(word string, known []string) string {
	word = fold(word)
	nearest, least := "", min(len(word)/3, 3)+1
	for _, candidate := range known {
		if len(word) > len(candidate)+least {
			continue
		}
		if distance := typos(word, fold(candidate)); distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

// typos counts edits, taking two swapped neighbours as one.
func typos(word, meant string) int {
	for i := 1; i < len(word); i++ {
		if word != meant && word[:i-1]+word[i:i+1]+word[i-1:i]+word[i+1:] == meant {
			return 1
		}
	}
	return levenshtein.ComputeDistance(word, meant)
}
