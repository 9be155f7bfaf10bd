package admin

var balanceRoutes = []route{}
