package personal

import (
	"strings"
	"sync"
)

// cue is a set of things that words say about a number near them.
type cue uint16

const (
	cueCard cue = 1 << iota
	cueIBAN
	cueSSN
	cuePhone
	// cuePayment and cueContact suggest a card and a phone, but have other uses.
	cuePayment
	cueContact
	// cuePlace tells one of a person's phones from another.
	cuePlace
	// cueOther names a number that is none of ours.
	cueOther
	cueVersion
	// cueCode names an identifier that may be written in groups, as ours are.
	cueCode
	// cueUnit follows a quantity.
	cueUnit
	// cueFiller stands between a name and its value, and says nothing.
	cueFiller
	// cueLink is a preposition: the word before it is not the value's name.
	cueLink
	// cueBody names a field of free text.
	cueBody

	cuePersonal = cueCard | cueIBAN | cueSSN | cuePhone | cuePayment | cueContact | cuePlace
)

var cueWords = [...]struct {
	cue   cue
	words string
}{
	{cueCard, `card cards creditcard debitcard cardnumber cardnum cardno cc ccn ccnum ccnumber pan
		visa mastercard amex maestro jcb diners unionpay
		karte kreditkarte kartennummer kreditkartennummer carte tarjeta carta cartão cartao kaart karta`},
	{cuePayment, "credit debit pay paid payment charge charged billing bill refund purchase checkout discover express"},
	{cueIBAN, "iban"},
	{cueSSN, "ssn ssns ss social socialsecurity socialsecuritynumber ssnumber itin tin taxpayer"},
	{cuePhone, `phone phones telephone phonenumber phoneno tel ph mobile mob cell cellphone fax landline
		hotline helpline msisdn whatsapp telefon telefono teléfono telefone téléphone tél telefoon
		telefonnummer handy móvil movil celular cellulare mobil tlf`},
	{cueContact, `call calls called calling caller callback dial dialed dialled ring reach reached
		reachable sms texts texted texting voicemail answer answering messages`},
	{cueContact | cuePlace, "contact contacts office desk home work"},
	{cueOther | cueCode, `uuid guid order invoice ticket tracking serial sku part model isbn issn imei ean
		upc ref reference zip zipcode postal postcode license licence passport cve iso`},
	{cueOther, `id ids uid pid transaction txn trace span request job run build commit hash checksum crc
		seed nonce timestamp ts time date epoch created updated inode offset size length count total
		sum amount balance price value max min limit range port ports line lines account routing
		snowflake issue case code const return returns want got expected`},
	{cueOther | cueCode | cueVersion, `version versions ver v rv release rev revision firmware kernel
		section sections chapter rfc oid upgrade`},
	{cueOther | cueCode | cueUnit, `bytes byte bits kb mb gb kib mib gib ns ms seconds nanoseconds
		microseconds milliseconds ops cycles ticks times usd eur gbp dollars euros`},
	// Before a value, these name the list that holds it.
	{cueUnit, "rows records items"},
	{cueFiller, "number numbers num no nr is was are my the your me of s"},
	{cueFiller | cueLink, "to at on from with via using"},
	{cueBody, `text content prompt message output stdout stderr error result response body input command
		query note notes comment description`},
}

var cueOf = sync.OnceValue(func() map[string]cue {
	cues := map[string]cue{}
	for _, entry := range cueWords {
		for word := range strings.FieldsSeq(entry.words) {
			cues[word] |= entry.cue
		}
	}
	return cues
})

// wordCue looks a word up in any letter case.
func wordCue(word string) cue {
	var buf [20]byte
	if len(word) > len(buf) {
		return 0
	}
	for i, b := range []byte(word) {
		if classes[b]&upper != 0 {
			b += 'a' - 'A'
		}
		buf[i] = b
	}
	return cueOf()[string(buf[:len(word)])]
}

// isLetter reports whether the byte at i is of a letter that takes one or two
// bytes. Typographic marks and the byte order mark are not.
func isLetter(text string, i int) bool {
	b := at(text, i)
	if b < 0x80 {
		return classes[b]&letter != 0
	}
	if b < 0xc0 {
		b = at(text, i-1)
	}
	return b >= 0xc3 && b < 0xe0
}

// wordStart returns the start of the word that ends at end. The parts of
// cardNumber and of SSNField are words.
func wordStart(text string, end int) int {
	i := end
	for isLetter(text, i-1) && !is(text, i-1, upper) {
		i--
	}
	switch {
	case i == end, text[i:end] == "s":
		i = skipBack(text, i, upper)
	case is(text, i-1, upper):
		i--
	}
	return i
}
