package personal

import (
	"strings"
	"sync"
)

// cue is a set of things that words say about a number near them.
type cue uint16

const (
	cueCard cue = 1 << iota
	cueSSN
	cuePhone
	// cuePayment and cueContact suggest a card and a phone, but have other uses.
	cuePayment
	cueContact
	// cueOther names a number that is none of ours.
	cueOther
	cueVersion
	// cueHolder is a word so general that it may name a number of ours too.
	cueHolder
	// cueUnit follows a quantity.
	cueUnit
	// cueFiller stands between a name and its value, and says nothing.
	cueFiller
	// cueBody names a field of free text.
	cueBody

	cuePersonal = cueCard | cueSSN | cuePhone | cuePayment | cueContact
)

var cueWords = [...]struct {
	cue   cue
	words string
}{
	{cueCard, `card cards creditcard debitcard cardnumber cardnum cardno cc ccn ccnum ccnumber pan
		visa mastercard amex maestro jcb diners unionpay
		karte kreditkarte kartennummer kreditkartennummer carte tarjeta carta cartão cartao kaart karta`},
	{cuePayment, "credit debit pay paid payment charge charged billing bill refund discover express"},
	{cueSSN, "ssn ssns ss social socialsecurity socialsecuritynumber ssnumber itin tin taxpayer"},
	{cuePhone, `phone phones telephone phonenumber phoneno tel ph mobile mob cell cellphone fax landline
		hotline helpline msisdn whatsapp telefon telefono teléfono telefone téléphone tél telefoon
		telefonnummer handy móvil movil celular cellulare mobil tlf`},
	{cueContact, `call calls called calling caller callback dial dialed dialled ring contact contacts
		reach reached reachable sms texted voicemail answering messages office desk home work`},
	{cueOther, `uid uuid guid pid order invoice ticket tracking serial sku part isbn issn imei
		ref reference transaction txn trace span request job run build commit hash checksum crc seed
		nonce timestamp ts time date epoch created updated inode offset size length count total sum
		amount balance price max min limit range port ports line lines zip zipcode postal postcode
		license licence passport routing snowflake cve rfc iso issue case code error
		const return returns want got expected`},
	{cueHolder | cueOther, "id ids value account"},
	{cueVersion | cueOther, "version versions ver v release rev revision firmware kernel section oid upgrade"},
	{cueUnit | cueOther, `bytes byte bits kb mb gb kib mib gib ns us ms seconds nanoseconds microseconds
		milliseconds rows records items ops cycles ticks times usd eur gbp dollars euros`},
	{cueFiller, "number numbers num no nr is was are my the your on at to me of s"},
	{cueBody, "text content prompt message output stdout stderr result response body input command"},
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

// wordStart returns the start of the word that ends at end. The parts of
// cardNumber and of SSNField are words.
func wordStart(text string, end int) int {
	i := skipBack(text, end, lower|nonASCII)
	switch {
	case i == end, text[i:end] == "s":
		i = skipBack(text, i, upper)
	case is(text, i-1, upper):
		i--
	}
	return i
}
