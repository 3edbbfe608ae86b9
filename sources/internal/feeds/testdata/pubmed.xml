<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle, 1st January 2025//EN" "pubmed_250101.dtd">
<PubmedArticleSet>
<!-- <PubmedArticle> in a comment is no record -->
<PubmedArticle>
  <MedlineCitation Status="MEDLINE" Owner="NLM">
    <PMID Version="2">101</PMID>
    <DateRevised><Year>2024</Year><Month>03</Month><Day>09</Day></DateRevised>
    <Article PubModel="Print-Electronic">
      <Journal>
        <ISSN IssnType="Print">1234-5678</ISSN>
        <JournalIssue><PubDate><MedlineDate>2023 Nov-Dec</MedlineDate></PubDate></JournalIssue>
        <Title>Soil &amp; Roots</Title>
      </Journal>
      <ArticleTitle>Nitrogen uptake by <i>Poa</i> <i>alpina</i> in <b>sub</b>alpine pasture.</ArticleTitle>
      <ELocationID EIdType="doi" ValidYN="N">10.5555/wrong</ELocationID>
      <ELocationID EIdType="doi" ValidYN="Y">10.5555/soil.101</ELocationID>
      <Abstract>
        <AbstractText Label="AIMS" NlmCategory="OBJECTIVE">We traced nitrogen in grazed plots.</AbstractText>
        <AbstractText Label="RESULTS">Uptake fell (<i>p</i> &lt; 0.05) where pH &gt; 6 &amp; slopes faced north at 4&#xb0;C.</AbstractText>
        <CopyrightInformation>Copyright 2023 The Authors.</CopyrightInformation>
      </Abstract>
      <Language>eng</Language>
      <ArticleDate DateType="Electronic"><Year>2023</Year><Month>10</Month><Day>02</Day></ArticleDate>
    </Article>
    <CommentsCorrectionsList><CommentsCorrections RefType="CommentIn"><PMID Version="1">999</PMID></CommentsCorrections></CommentsCorrectionsList>
    <MeshHeadingList>
      <MeshHeading><DescriptorName UI="D012987">Soil</DescriptorName></MeshHeading>
      <MeshHeading><DescriptorName UI="D009584">Nitrogen</DescriptorName></MeshHeading>
    </MeshHeadingList>
    <KeywordList Owner="NASA"><Keyword>Plant Biology</Keyword></KeywordList>
    <KeywordList Owner="NOTNLM"><Keyword MajorTopicYN="Y">grazing</Keyword><Keyword>N<sub>2</sub> fixation</Keyword></KeywordList>
  </MedlineCitation>
  <PubmedData>
    <ArticleIdList><ArticleId IdType="pubmed">101</ArticleId></ArticleIdList>
    <ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.5555/cited</ArticleId></ArticleIdList></Reference></ReferenceList>
  </PubmedData>
</PubmedArticle>
<PubmedBookArticle>
  <BookDocument>
    <PMID Version="1">102</PMID>
    <ArticleIdList><ArticleId IdType="doi">10.5555/book</ArticleId></ArticleIdList>
    <Book><BookTitle book="fins">A Handbook of Fins</BookTitle><PubDate><Year>2019</Year></PubDate></Book>
    <Abstract><AbstractText Label="UNLABELLED">Fins regrow.</AbstractText></Abstract>
    <ContributionDate><Year>2019</Year><Month>5</Month><Day>7</Day></ContributionDate>
  </BookDocument>
</PubmedBookArticle>
<PubmedArticle><MedlineCitation><PMID Version="1">103</PMID><Article><ArticleTitle>[Not Available].</ArticleTitle>
<VernacularTitle>Die Flosse.</VernacularTitle></Article>
<OtherAbstract Language="ger"><AbstractText>Flossen wachsen nach.</AbstractText></OtherAbstract>
<OtherAbstract Type="PIP" Language="eng"><AbstractText>Fins grow back.</AbstractText></OtherAbstract></MedlineCitation></PubmedArticle>
<DeleteCitation>
<PMID Version="1">7</PMID>
<PMID Version="2">8</PMID>
</DeleteCitation>
</PubmedArticleSet>
