package api

import _ "embed"

//go:embed openapi.yaml
var openAPI []byte

func getOpenAPI(_ *Server, c *call) *problem {
	c.SetContentType("application/yaml")
	c.Response.SetBodyRaw(openAPI)
	return nil
}
