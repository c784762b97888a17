package secret

import (
	"math"
	"sync"
)

// entropy is Shannon's, in bits for each byte.
func entropy(text string) float64 {
	var counts [256]int32
	for i := range len(text) {
		counts[text[i]]++
	}
	sum := 0.0
	for i := range len(text) {
		if n := counts[text[i]]; n > 1 {
			sum += float64(n) * logOf(n)
			counts[text[i]] = 0
		}
	}
	return logOf(int32(len(text))) - sum/float64(len(text))
}

var smallLogs = sync.OnceValue(func() (logs *[32]float64) {
	logs = new([32]float64)
	for n := range logs {
		logs[n] = math.Log2(float64(n))
	}
	return logs
})

func logOf(n int32) float64 {
	if logs := smallLogs(); int(n) < len(logs) {
		return logs[n]
	}
	return math.Log2(float64(n))
}
