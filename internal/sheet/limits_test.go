package sheet

import (
	"archive/zip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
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
