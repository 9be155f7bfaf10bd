package api

var accountRoutes = []route{}
