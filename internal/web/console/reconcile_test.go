package console_test

import "testing"

func TestAStatementIsCompared(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.Open("reconcile")
		s.choose("march.csv", "Message ID;Date;Parts;Amount\n<b>m1</b>;2001-03-01;2;1,234\n")
		s.Click("//button[.='Compare']")
		s.See("//section//p[contains(., 'name the decimal mark')]")
		s.Fill("//select[@name='decimal']", "comma")
		s.Click("//button[.='Compare']")
		s.See("//section[h2='Totals']//tr[td='Only theirs'][td='2']/td[starts-with(., '1.234 ')]")
		s.See("//section[h2='Differences']//td[.='<b>m1</b>']")
		s.Click("//button[.='Download all (CSV)']")
		s.See("//*[.='Done']")

		s.choose("debits.csv", "Message ID,Date,Amount\nm2,2001-03-01,-5\n")
		s.Click("//button[.='Compare']")
		s.See("//section//p[contains(., 'every amount is negative')]")
		s.Fill("//select[@name='negative']", "charges")
		s.Click("//button[.='Compare']")
		s.See("//section[h2='Totals']//tr[td='Only theirs']/td[starts-with(., '5')]")

		s.choose("statuses.csv", "Message ID,Date,Parts,Code\nm3,2001-03-01,3,0\nm4,2001-03-01,4,1\n")
		s.Fill("//input[@name='status_column']", "Code")
		s.Click("//button[.='Compare']")
		s.See("//section//p[contains(., 'list the statuses that do')]")
		s.Fill("//input[@name='delivered']", "OK, 0")
		s.Click("//button[.='Compare']")
		s.See("//section[h2='Totals']//p[contains(., 'Status column: Code')]")
		s.See("//section[h2='Totals']//tr[td='Only theirs'][td[3]='3']")

		s.Click("//button[.='中文']")
		s.See("//button[.='对账']")
	}, "- name: a\n", "- name: a\n  bill_on: delivery\n")
}
