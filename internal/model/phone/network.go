package phone

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Network is a mobile country code (MCC) with a mobile network code (MNC), or an MCC
// alone, which stands for all its networks. 0 is none. The values are stored.
//
// An MNC is a number: 1, 01 and 001 are the same, since spreadsheets drop the zeros.
type Network uint32

const mncBits = 10

func network(mcc, mnc int) Network { return Network(mcc<<mncBits | (mnc + 1)) }

// MCC returns the mobile country code.
func (n Network) MCC() int { return int(n >> mncBits) }

func (n Network) mnc() int { return int(n&(1<<mncBits-1)) - 1 }

// Whole returns the MCC alone.
func (n Network) Whole() Network { return network(n.MCC(), -1) }

// IsWhole reports whether it has no MNC.
func (n Network) IsWhole() bool { return n.mnc() < 0 }

func (n Network) String() string {
	switch {
	case n == 0:
		return ""
	case n.IsWhole():
		return strconv.Itoa(n.MCC())
	case slices.Contains(threeDigitMNCs, n.MCC()):
		return fmt.Sprintf("%d-%03d", n.MCC(), n.mnc())
	}
	return fmt.Sprintf("%d-%02d", n.MCC(), n.mnc())
}

// MarshalText writes it like 234-15.
func (n Network) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// UnmarshalText is ParseNetwork.
func (n *Network) UnmarshalText(text []byte) (err error) {
	*n, err = ParseNetwork(string(text))
	return err
}

var networkForm = regexp.MustCompile(`^([2-79]\d\d)(?:[-–_/: ]*(\d{1,3}))?$`)

// ParseNetwork reads 234-15, 234 15, 23415, or 234 for the whole MCC.
func ParseNetwork(text string) (Network, error) {
	match := networkForm.FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("%.40q is not a network; write its MCC and MNC, like 234-15", text)
	}
	if match[2] == "" {
		return network(int(value(match[1])), -1), nil
	}
	return network(int(value(match[1])), int(value(match[2]))), nil
}

// Carrier is the name under which a network is sold.
type Carrier string

// NoCarrier is the carrier of a number that nothing is known about.
const NoCarrier Carrier = ""

const maxCarrierName = 100

func (c Carrier) String() string { return string(c) }

// Key is the same for names that differ only in case, accents, spaces and punctuation.
func (c Carrier) Key() string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(string(c)))
}

// UnmarshalText is ParseCarrier.
func (c *Carrier) UnmarshalText(name []byte) (err error) {
	*c, err = ParseCarrier(string(name))
	return err
}

// ParseCarrier reads any name. A Chinese carrier's, such as "China Unicom" or "中国联通", becomes its constant.
func ParseCarrier(name string) (Carrier, error) {
	c := Carrier(strings.Join(strings.Fields(name), " "))
	if c.Key() == "" || utf8.RuneCountInString(name) > maxCarrierName || strings.ContainsFunc(string(c), unicode.IsControl) {
		return NoCarrier, fmt.Errorf("%.40q is not a carrier's name; write one like Vodafone or unicom, of at most %d characters", name, maxCarrierName)
	}
	return cmp.Or(ChineseOperators[chinesePosition(c)].Carrier, c), nil
}

// Operator is who serves a number. Its network or its carrier may be unknown.
type Operator struct {
	Network Network
	Carrier Carrier
	// Key is what a route or a price must name to match the carrier.
	Key string
}

// NewOperator keeps the four Chinese names for China: its networks have them, and no other answers to them.
func NewOperator(n Network, c Carrier) Operator {
	c = cmp.Or(chineseCarrierOf(n), c)
	switch position := chinesePosition(c); {
	case position == 0:
		return Operator{n, c, c.Key()}
	case n != 0 && n.MCC() != chinaMCC:
		return Operator{Network: n, Carrier: c}
	default:
		chinese := ChineseOperators[position]
		chinese.Network = cmp.Or(n, chinese.Network)
		return chinese
	}
}
