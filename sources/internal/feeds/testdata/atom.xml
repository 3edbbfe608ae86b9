<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom">
<title>A query</title>
<entry><id>http://arxiv.org/abs/2401.00001v3</id><updated>2024-05-01T20:00:00-05:00</updated><published>2024-01-02T09:00:00Z</published>
<title>Sparse codes</title><summary>Codes exist.</summary><arxiv:doi>10.5555/a</arxiv:doi><arxiv:journal_ref>Codes 3</arxiv:journal_ref>
<arxiv:primary_category term="math.CO"/><category term="cs.IT"/><category term="math.CO"/><category term="E.4; G.2"/></entry>
<entry><id>oai:arXiv.org:2401.00002v2</id><published>2024-05-01T00:00:00-04:00</published><title>Dense codes</title>
<summary>arXiv:2401.00002v2 Announce Type: replace 
Abstract: Dense codes exist too.</summary></entry>
</feed>
