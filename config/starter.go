package config

import _ "embed"

// Starter is a commented configuration to begin with. It loads as it is, and
// holds no credential that opens a port.
//
//go:embed starter.yaml
var Starter string
