package api

var balanceRoutes = []route{}
