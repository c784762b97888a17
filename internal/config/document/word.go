package document

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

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
		if distance := levenshtein.ComputeDistance(word, fold(candidate)); distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}
