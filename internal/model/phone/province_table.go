package phone

import (
	"bytes"
	"compress/gzip"
	_ "embed" // For packedProvinces.
	"io"
	"sync"
)

//go:generate go test -run TestProvincesAreTheLibrarys -update

// provinceDigits is the length of the prefix, such as +861380013, that decides a number's province.
const provinceDigits = len("+861380013")

// packedProvinces is the library's data in 1 MB. Asked itself, the library would load 20 MB, and hold up a message meanwhile.
//
//go:embed provinces.gz
var packedProvinces []byte

// provinceTable has a Province for each value of the prefix's digits after +861.
var provinceTable = sync.OnceValue(func() []byte {
	table := make([]byte, 1_000_000)
	unpacked, err := gzip.NewReader(bytes.NewReader(packedProvinces))
	if err == nil {
		_, err = io.ReadFull(unpacked, table)
	}
	if err != nil {
		panic("the embedded table of provinces is damaged: " + err.Error())
	}
	return table
})
