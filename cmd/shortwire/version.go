package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release.
var version string

type build struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func thisBuild() build {
	b := build{Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Version = cmp.Or(version, info.Main.Version)
	}
	return b
}

// addVersion adds --version. Cobra's own would ignore --json.
func addVersion(root *cobra.Command) {
	asked := root.Flags().BoolP("version", "v", false, "print the version")
	root.RunE = func(command *cobra.Command, _ []string) error {
		if !*asked {
			return command.Help()
		}
		b := thisBuild()
		return output(command).Print(b, fmt.Sprintf("shortwire %s (%s, %s)", b.Version, b.Go, b.Platform))
	}
}
