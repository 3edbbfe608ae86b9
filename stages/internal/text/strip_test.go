package text

import "testing"

func stripAddresses(s string) string { return Strip(s, false) }

func TestStripURLs(t *testing.T) {
	check(t, stripAddresses, [][2]string{
		{"See https://x.org/a_b?c=1&d#e. Next", "See. Next"},
		{"A tool (http://x.org/a), and HTTP://X.ORG; done", "A tool (), and; done"},
		{"At http://x.org/wiki/A_(b) or ftp://10.0.0.1:21/f here", "At or here"},
		{"At www.x.co.uk/~me, www.x.org.The end", "At, .The end"},
		{"At http://x.org/{id}/y www2.x.org https://doi.org/10.1/17:15<1661::AID>3.0.CO;2-2 too", "At too"},
		{"At http://x.org,and more", "At ,and more"},
		{`At \url{https://x.org/a\_b}. See \href{http://x.org}{this}`, "At. See {this}"},
		{"At urlhttps://x.org and http: //x.org and http:/www.x.org too", "At url and and too"},
		{"At github.com/a/b, bit.ly/c and cs.ox.ac.uk/d too", "At, and too"},
		{"“https://x.org/é”—next", "“ ”—next"},
		{"见http://x.org/a，然后", "见 ，然后"},
		{"At ｈｔｔｐ：／／ｘ．ｏｒｇ／ａ now", "At now"},
		{"ASP.NET/C#, Amazon.com, Amazon.com/eBay, node.js/npm, amazon.com, TCP/IP, and/or, 5 mg.kg/h, doi:10.1/2"},
		{"On the WWW.The http:// scheme, and the www. prefix"},
	})
}

func TestStripEmails(t *testing.T) {
	check(t, stripAddresses, [][2]string{
		{"Write to a.b+c@mail.x.edu; or (d_e@163.com).", "Write to; or ()."},
		{`By {a, b.c}@x.org, \{d,e\}@x.org, [f|g] @x.ac.uk and h`, "By,, and h"},
		{"By a,b@x.org and c@Uni-Bonn.De too", "By and too"},
		{"By mailto:a@x.org.The end", "By .The end"},
		{"By 'O'Neil@X.ORG' and B@X.DE and c@lab.example too", "By '' and and too"},
		{"By a [at] x [dot] org, b [dot] c (AT) x.edu and d @ x.org too", "By, and too"},
		{"By josé.müller@x.org and a＠x．org too", "By and too"},
		{"P@10, P@10.The NDCG@k.We recall@k.we Pl@ntNet.It Fe3O4@SiO2.In HCI @ Amazon.com, @user, 5 V @ 3.3 A"},
	})
}

func TestStripPhones(t *testing.T) {
	const numbers = "Call +44 20 7946 0958, (202) 555-0143, 202-555-0143 or Tel.: 030 901820 now"
	check(t, stripAddresses, [][2]string{{numbers}})
	check(t, func(s string) string { return Strip(s, true) }, [][2]string{
		{numbers, "Call,, or Tel.: now"},
		{"Call (+49 (0)30 901820) or +1.202.555.0143.", "Call () or."},
		{"In 1990-2005, 100 200 3000 cases, ISBN 978-316-1484-10-0, +0.123456789, +12.3456789, 1 000 000 000, 10+123456789"},
	})
}
