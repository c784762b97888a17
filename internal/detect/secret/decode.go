package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
)

// These are gitleaks' defaults.
const (
	deepestEncoding = 5
	shortestBase64  = 16
	shortestHex     = 32
)

// margin is how much of its line is searched again on each side of an encoded piece.
const margin = 128

// decoded is the parts of a text that hold encoded pieces, with those decoded in place.
type decoded struct {
	text string
	out  []byte
	// pieces map out to text. Between two, out is a plain copy of the text before the second.
	pieces []piece
	// done is how much of text has been copied or passed over.
	done    int
	scratch []byte
}

// piece is small because JSON inside JSON has one every few bytes.
type piece struct{ start, end, outStart, outEnd int32 }

// decode undoes one layer of base64, hex, percent and backslash encoding.
func decode(text string) decoded {
	d := decoded{text: text}
	token, percent, backslash := d.nextToken(0), d.nextByte('%', 0), d.nextByte('\\', 0)
	for {
		var end int
		switch at := min(token.start, percent, backslash); at {
		case len(text):
			d.finishLine(len(text))
			return d
		case token.start:
			end = d.token(token)
		default:
			end = d.escape(at)
		}
		if token.start < end {
			token = d.nextToken(end)
		}
		if percent < end {
			percent = d.nextByte('%', end)
		}
		if backslash < end {
			backslash = d.nextByte('\\', end)
		}
	}
}

func (d *decoded) nextByte(c byte, from int) int {
	if i := strings.IndexByte(d.text[from:], c); i >= 0 {
		return from + i
	}
	return len(d.text)
}

// nextToken finds the next long run of base64's alphabet. It looks backward from
// where the shortest would end, and so skips most bytes of ordinary text.
func (d *decoded) nextToken(start int) extent {
	for start+shortestBase64 <= len(d.text) {
		i := base64Bytes.runStart(d.text, start+shortestBase64, shortestBase64)
		if i == start {
			return extent{start, base64Bytes.runEnd(d.text, start+shortestBase64)}
		}
		start = i
	}
	return extent{len(d.text), len(d.text)}
}

// token decodes a run that stands for readable text, and returns its end.
func (d *decoded) token(t extent) int {
	// Nearly every run is a name, a path or binary data, which its start shows.
	if run := d.text[t.start:t.end]; !d.readable(run[:shortestBase64], run) {
		return t.end
	}
	for from := t.start; t.end > t.start && d.readable(d.text[t.start:t.end], d.text[t.start:t.end]); {
		end := len(d.text) - len(strings.TrimLeft(d.text[t.end:], "="))
		d.add(extent{from, end}, d.scratch)
		from, t = end, d.wrapped(extent{t.start, end})
	}
	return t.end
}

// wrapped returns the next line of base64 if t is a full line, or else nothing at the end of t.
func (d *decoded) wrapped(t extent) extent {
	if width := t.end - t.start; width == 64 || width == 76 {
		for _, lineBreak := range []string{"\n", "\r\n", `\n`, `\r\n`} {
			if start := t.end + len(lineBreak); strings.HasPrefix(d.text[t.end:], lineBreak) {
				return extent{start, base64Bytes.runEnd(d.text, start)}
			}
		}
	}
	return extent{t.end, t.end}
}

// readable decodes part of run into d.scratch, and reports whether that is printable ASCII.
func (d *decoded) readable(part, run string) bool {
	var err error
	switch {
	case len(run) >= shortestHex && hexBytes.holdsAll(run[:shortestHex]):
		d.scratch, err = hex.AppendDecode(d.scratch[:0], []byte(part))
	case strings.Contains(part, "-") || strings.Contains(part, "_"):
		d.scratch, err = base64.RawURLEncoding.AppendDecode(d.scratch[:0], []byte(part))
	default:
		d.scratch, err = base64.RawStdEncoding.AppendDecode(d.scratch[:0], []byte(part))
	}
	return err == nil && !slices.ContainsFunc(d.scratch, isBinary)
}

func isBinary(c byte) bool { return c < '\t' || c > '~' }

var escaped = [256]byte{'n': '\n', 'r': '\r', 't': '\t', '"': '"', '/': '/', '\\': '\\'}

// escape decodes the %41, \u0041 or \n at text[i], if it is one, and returns its end.
func (d *decoded) escape(i int) int {
	rest := d.text[i:]
	var c byte
	var size int
	switch {
	case len(rest) >= 3 && rest[0] == '%':
		c, size = hexByte(rest[1:3]), 3
	case len(rest) >= 6 && strings.HasPrefix(rest, `\u00`):
		c, size = hexByte(rest[4:6]), 6
	case len(rest) >= 2 && rest[0] == '\\':
		c, size = escaped[rest[1]], 2
	}
	if isBinary(c) {
		return i + 1
	}
	d.add(extent{i, i + size}, []byte{c})
	return i + size
}

// hexByte returns 0 for what is not two hex digits.
func hexByte(pair string) byte {
	var c [1]byte
	if !hexBytes.holdsAll(pair) {
		return 0
	}
	_, _ = hex.Decode(c[:], []byte(pair))
	return c[0]
}

// add appends the plain form of an encoded piece, after the text that leads to it.
func (d *decoded) add(encoded extent, plain []byte) {
	if gap := encoded.start - d.done; gap > 2*margin || len(d.pieces) == 0 {
		d.finishLine(encoded.start)
		d.reserve(encoded.start)
		from := max(d.done, encoded.start-margin)
		from += strings.LastIndexByte(d.text[from:encoded.start], '\n') + 1
		d.done = nameBytes.runStart(d.text, from, from-d.done)
	}
	d.out = append(d.out, d.text[d.done:encoded.start]...)
	d.replace(encoded, plain)
}

// reserve makes room, once, for the escapes from text[i] on. Growing step by step would double the time.
func (d *decoded) reserve(i int) {
	if d.pieces == nil {
		rest := d.text[i:]
		escapes := min(strings.Count(rest, `\`)+strings.Count(rest, "%"), len(rest)/2) + 2
		d.pieces = make([]piece, 0, escapes)
		d.out = make([]byte, 0, min(len(rest), escapes*margin)+2*margin)
	}
}

func (d *decoded) replace(encoded extent, plain []byte) {
	at := int32(len(d.out))
	d.pieces = append(d.pieces, piece{int32(encoded.start), int32(encoded.end), at, at + int32(len(plain))})
	d.out, d.done = append(d.out, plain...), encoded.end
}

// finishLine copies the margin after the last piece, and ends it with an empty piece, at which any match is cut.
func (d *decoded) finishLine(limit int) {
	if len(d.pieces) == 0 {
		return
	}
	rest, _, _ := strings.Cut(d.text[d.done:min(limit, d.done+margin)], "\n")
	end := nameBytes.runEnd(d.text[:limit], d.done+len(rest))
	d.out = append(d.out, d.text[d.done:end]...)
	d.replace(extent{end, end}, []byte("\n\x00\n"))
}

// source returns the text behind a stretch of d.out, with all of each piece that it touches.
func (d *decoded) source(e extent) extent {
	first := d.pieceAt(e.start)
	last := first
	for int(d.pieces[last].outEnd) < e.end && d.pieces[last].end > d.pieces[last].start {
		last++
	}
	a, b := d.pieces[first], d.pieces[last]
	source := extent{int(a.start) - max(0, int(a.outStart)-e.start), int(b.end)}
	if e.end <= int(b.outStart) {
		source.end = int(b.start) - (int(b.outStart) - e.end)
	}
	return source
}

// pieceAt returns the first piece that ends after d.out[i].
func (d *decoded) pieceAt(i int) int {
	n, _ := slices.BinarySearchFunc(d.pieces, int32(i+1), func(p piece, end int32) int { return cmp.Compare(p.outEnd, end) })
	return n
}
