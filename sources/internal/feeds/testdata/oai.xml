<?xml version="1.0" encoding="UTF-8"?>
<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">
<responseDate>2024-05-02T00:00:00Z</responseDate><request verb="ListRecords">oai</request>
<ListRecords>
<record><header><identifier>oai:arXiv.org:2401.00001</identifier><datestamp>2024-05-01</datestamp></header>
<metadata><a:arXiv xmlns:a="http://arxiv.org/OAI/arXiv/"><a:id>2401.00001</a:id><a:created>2024-01-02</a:created><a:title>Sparse
  codes</a:title><a:categories>cs.IT math.CO</a:categories><a:doi>10.5555/a 10.5555/erratum</a:doi><a:abstract>  Codes with $d&lt;n$ exist.
</a:abstract></a:arXiv></metadata></record>
<record><header><identifier>oai:arXiv.org:hep-th/9901001</identifier><datestamp>2024-05-01</datestamp></header>
<metadata><arXivRaw><id>hep-th/9901001</id><version version="v1"><date>Fri, 1 Jan 1999 10:11:12 GMT</date></version>
<version version="v2"><date>Mon, 3 May 1999 01:02:03 GMT</date></version><title>Branes</title><categories>hep-th</categories>
<journal-ref>J. Branes 1 (1999) 2</journal-ref><abstract>Branes bend.</abstract></arXivRaw></metadata></record>
<record><header><identifier>oai:arXiv.org:2401.00003</identifier><datestamp>2024-05-01</datestamp></header>
<metadata><oai_dc:dc><dc:title>Knots</dc:title><dc:subject>Mathematics - Geometric Topology</dc:subject><dc:subject>57K10</dc:subject>
<dc:description>Comment: 9 pages</dc:description><dc:description>Knots untie.</dc:description><dc:date>2024-01-03</dc:date><dc:date>2024-04-30</dc:date>
<dc:identifier>http://arxiv.org/abs/2401.00003</dc:identifier><dc:identifier>doi:10.5555/knot</dc:identifier></oai_dc:dc></metadata></record>
<record><header status="deleted"><identifier>oai:arXiv.org:2401.00004</identifier><datestamp>2024-05-01</datestamp></header></record>
<resumptionToken/>
</ListRecords>
</OAI-PMH>
