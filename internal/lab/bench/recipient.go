package bench

// A recipient is a prefix and a scrambled message number, so that stores see
// numbers in no order and a carrier can tell which message it has.
const (
	firstRecipient  = "8613800000000"
	recipientDigits = 8
	recipients      = 100_000_000
	// scramble times unscramble is 1, modulo recipients.
	scramble, unscramble = 61803399, 82636599
)

// setRecipient rewrites a copy of firstRecipient as the recipient of a message.
func setRecipient(to []byte, message int64) {
	n := message % recipients * scramble % recipients
	for i := range recipientDigits {
		to[len(to)-1-i], n = byte('0'+n%10), n/10
	}
}

// messageOf is the reverse of setRecipient, in whatever form a carrier got the number.
func messageOf(to []byte) (n int64) {
	for _, digit := range to[max(len(to)-recipientDigits, 0):] {
		n = n*10 + int64(digit-'0')
	}
	return n * unscramble % recipients
}
