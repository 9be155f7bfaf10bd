package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

func readGuarded(t *testing.T, write func(io.Writer)) error {
	saved, err := os.Create(filepath.Join(t.TempDir(), "file"))
	require.NoError(t, err)
	defer saved.Close()
	write(saved)
	f, err := Read(saved, Options{Guard: &Guard{AfterLine: t.Context().Err}})
	if err != nil {
		return err
	}
	defer f.Close()
	for _, err := range f.Rows() {
		if err != nil {
			return err
		}
	}
	return nil
}

func TestAGuardedTextFileIsHeldToASpreadsheetsSize(t *testing.T) {
	for says, rest := range map[string]string{
		"1048576 lines":         strings.Repeat("\n", 1<<20) + "13800138001\n",
		"more than 16384 cells": strings.Repeat(",", 20_000),
		"a quote is not closed": `13800138001,"` + strings.Repeat("13800138002,Bo\n", 80_000),
		"below line 2":          strings.Repeat("x", 2<<20),
	} {
		err := readGuarded(t, func(w io.Writer) { _, _ = io.WriteString(w, "phone,name\n13800138000,Ann\n"+rest) })
		require.ErrorIs(t, err, ErrTooLarge, says)
		require.ErrorContains(t, err, says)
	}
}

func TestAGuardedWorkbookIsRefusedBeforeItIsUnpacked(t *testing.T) {
	for says, part := range map[string]zip.FileHeader{
		"unpack to 384 MiB": {Name: "xl/worksheets/sheet1.xml", UncompressedSize64: 1 << 30},
		"unpack to 32 MiB":  {Name: "xl/media/image1.png", UncompressedSize64: 40 << 20},
	} {
		require.ErrorContains(t, readGuarded(t, func(w io.Writer) {
			archive := zip.NewWriter(w)
			_, err := archive.CreateRaw(&part)
			require.NoError(t, err)
			require.NoError(t, archive.Close())
		}), says)
	}
	require.ErrorContains(t, readGuarded(t, func(w io.Writer) {
		archive := zip.NewWriter(w)
		part, err := archive.CreateHeader(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml"})
		require.NoError(t, err)
		_, err = io.WriteString(part, "<worksheet><sheetData><row><c><v>"+strings.Repeat("1", 5<<20))
		require.NoError(t, err)
		require.NoError(t, archive.Close())
	}), "a row has more than 1 MiB")
}

// withParts writes a sound workbook, with some parts in place of its own.
func withParts(t *testing.T, parts map[string]string) func(io.Writer) {
	return func(w io.Writer) {
		saved, err := excelize.NewFile().WriteToBuffer()
		require.NoError(t, err)
		sound, err := zip.NewReader(bytes.NewReader(saved.Bytes()), int64(saved.Len()))
		require.NoError(t, err)
		archive := zip.NewWriter(w)
		for _, part := range sound.File {
			if parts[part.Name] == "" {
				require.NoError(t, archive.Copy(part))
			}
		}
		for name, content := range parts {
			part, err := archive.Create(name)
			require.NoError(t, err)
			_, err = io.WriteString(part, content)
			require.NoError(t, err)
		}
		require.NoError(t, archive.Close())
	}
}

func TestASmallWorkbookCannotStandForMuchMemory(t *testing.T) {
	const sheet, texts, styles = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/styles.xml"
	const phone = `<c t="str"><v>13800138000</v></c>`
	rows := func(rows string) string { return "<worksheet><sheetData>" + rows + "</sheetData></worksheet>" }
	longText := `<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><si><t>` + strings.Repeat("x", 30_000) + "</t></si></sst>"
	copies := func(count int) string {
		return rows("<row>" + phone + strings.Repeat(`<c t="s"><v>0</v></c>`, count) + "</row>")
	}
	var farCells string
	for row := 3; row < 50; row++ {
		farCells += fmt.Sprintf(`<row r="%d" hidden="1">%s<c r="XFD%[1]d"/></row>`, row, phone)
	}
	for says, parts := range map[string]map[string]string{
		"too many cells for a text":    {texts: longText, sheet: copies(2000)},
		"too many cells for a text of": {texts: longText, sheet: "<worksheet>" + strings.Repeat(copies(500), 4) + "</worksheet>"},
		"1000000 styles":               {styles: "<styleSheet><cellXfs>" + strings.Repeat("<xf/>", 200_000) + "</cellXfs></styleSheet>", "xl/calcChain.xml": "<calcChain>" + strings.Repeat("<c/>", 800_000) + "</calcChain>"},
		"show its text 4 times":        {styles: `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="@@@@@"/></numFmts></styleSheet>`},
		"row 1 is out of place":        {sheet: rows(strings.Repeat(`<row r="1">`+phone+"</row>", 2))},
		"row 2 is out of place":        {sheet: rows("<row><c><row/></c></row>")},
		"a row has more than 1 MiB":    {sheet: rows("<row>" + strings.Repeat("<c/><!--<row></sheetData>-->", 40_000) + "</row>")},
		"empty rows and a hidden one":  {sheet: rows(farCells)},
	} {
		require.ErrorContains(t, readGuarded(t, withParts(t, parts)), says)
	}
	linkedSheet := `<sheetData><row r="1">` + strings.Repeat("<cell><v>1</v></cell>", 2000) + "</row></sheetData>"
	require.NoError(t, readGuarded(t, withParts(t, map[string]string{
		texts: longText, sheet: copies(20),
		"xl/media/image1.bmp":                "BM" + strings.Repeat("\x00", 2<<20),
		"xl/externalLinks/externalLink1.xml": "<externalLink>" + linkedSheet + linkedSheet + "</externalLink>",
		"xl/drawings/drawing1.xml":           "<wsDr><from><row>7</row></from><to><row>2</row></to></wsDr>",
	})), "what a real workbook may have")
}
