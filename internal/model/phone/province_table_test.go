package phone

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/nyaruka/phonenumbers"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write provinces.gz afresh")

func provinceInLibrary(t *testing.T, number string) Province {
	place, err := phonenumbers.GetGeocodingForNumber(parsed(number), "zh")
	require.NoError(t, err)
	province, _ := ParseProvince(place) // A number that the library lacks has none.
	return province
}

func TestProvincesAreTheLibrarys(t *testing.T) {
	const prefixes, sampleEvery = 1_000_000, 499
	number := func(prefix int) string { return fmt.Sprintf("+861%06d2345", prefix) }
	if *update {
		table := make([]byte, prefixes)
		for prefix := range table {
			table[prefix] = byte(provinceInLibrary(t, number(prefix)))
		}
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, err := packer.Write(table)
		require.NoError(t, err)
		require.NoError(t, packer.Close())
		require.NoError(t, os.WriteFile("provinces.gz", packed.Bytes(), 0o600))
		return
	}
	for prefix := 0; prefix < prefixes; prefix += sampleEvery {
		require.Equal(t, provinceInLibrary(t, number(prefix)), ProvinceOf(number(prefix)), "%s: after an upgrade of the library, run go generate", number(prefix))
	}
}
