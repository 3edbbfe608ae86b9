package text

import (
	"strings"
	"testing"
)

const body = "Leeches were kept at 4 degrees for a month. Their weight fell by 12% (p = 0.03)."

func cutAbstract(s string) string {
	_, abstract := CutBoilerplate("Leeches in the cold", Repair(s), nil)
	return abstract
}

func TestCutBeforeAnAbstract(t *testing.T) {
	for _, start := range []string{
		"Abstract ", "ABSTRACT: ", "Abstract—", "Abstract-", "Abstract", "[Abstract] ", "A B S T R A C T ", "Summary. ", "Summary Abstract ", "UNLABELLED: ",
		"Graphical abstract ", "Summary form only given. ", "In lieu of an abstract, here is a brief excerpt of the content:",
		"Download PDF ", "Download : Download high-res image (1MB)Download : Download full-size image", "Download: Download full-size image ",
		"Display Omitted ", "This site uses cookies. Please accept our cookies. ",
		"© 2015 Marsh Press B.V.", "© 2021, The Author(s). ", "Copyright © 2019 A. Reed et al. All rights reserved. Abstract ",
	} {
		if got := cutAbstract(start + body); got != body {
			t.Errorf("%q: got %q", start, got)
		}
	}
}

func TestCutAfterAnAbstract(t *testing.T) {
	for _, end := range []string{
		" © 2020", "(c) 2023 Marsh Ltd. All rights reserved.", " Crown Copyright (C) 2010 Published by Marsh B.V.", " Copyright 2005, LASPM.",
		" © the several authors 2021.", " & COPY; 2023 Marsh Inc.", " ? 2021 Marsh Ltd. All rights reserved.", " (C) Munksgaard 1995.",
		" Published by Elsevier Inc. on behalf of the Leech Society.", " Published 2013. This article is a U.S. Government work and is in the public domain in the USA.",
		" This article is protected by copyright. All rights reserved.", " All rights reserved.", " (PsycINFO Database Record (c) 2016 APA, all rights reserved)",
		" This is an open access article under the CC BY license (http://example.org/by/4.0/).",
		" This work is licensed under a Creative Commons Attribution 4.0 International License.",
		" © 2024 Marsh Inc. All rights are reserved, including those for text and data mining.",
		" © 2019 by the authors. Licensee Marsh, Basel, Switzerland.", " Copyright © 2018 Sociedad de Sanguijuelas. Publicado por Marsh, S.L.U. Todos los derechos reservados.",
		" Keywords: leech, cold, E. coli, weight loss.", " KEY WORDS: leech; cold", " Index Terms—Leech, cold.", " Keywords: leech, cold © 2020 Marsh Ltd",
		" (Am J Leech Res. 2010;8:45-49) (C) 2010 Elsevier Inc.", " DOI: 10.1000/182", " (Leech Res. 2010;41:22-28.)", " J Leech Biol 12(3): 45-50, 2009. (c) 2009 Marsh, Inc.", " Communicated by Anna B. Reed.",
		" Graphical abstract: [Figure not available: see fulltext.]", " [GRAPHICS] .", " View Full-Text", " Download : Download high-res image (99KB)Download : Download full-size image",
	} {
		if got := cutAbstract(body + end); got != body {
			t.Errorf("%q: got %q", end, got)
		}
	}
	check(t, cutAbstract, [][2]string{
		{"They lost weight (C) 2010 Marsh Ltd All rights reserved", "They lost weight"},
		{body + " (c) 2017 The Leech Society. Cold makes the leeches thin.", body + " Cold makes the leeches thin."},
		{"AbstractBackgroundLeeches bite.", "Background Leeches bite."},
		{"Abstract -5 degrees is cold.", "-5 degrees is cold."},
		{`At \documentclass{minimal} \usepackage{amsmath} \begin{document}$T=4$\end{document} they slow.`, "At $T=4$ they slow."},
	})
}

func TestCutLeavesTheAuthorsText(t *testing.T) {
	for _, s := range []string{
		"Abstract Syntax Trees hold programs.", "Abstract art divides viewers.", "Abstract Leech Models (ALMs) are small.",
		"Abstract Leech Models are small. We fit abstract leech models.", "Summary statistics mislead.", "SUMMARY OF BACKGROUND DATA: Backs hurt.",
		"Abstracts Are Too Long, say readers.", "Download speeds vary.", "Copyright law is old.", "Copyright Law in China has changed a lot since then.",
		"Published by the Leech Press in 1901, the book shaped the field.", `We explain why \usepackage must come before \begin{document} in a file.`,
	} {
		if got := cutAbstract(s + " " + body); got != s+" "+body {
			t.Errorf("%q: got %q", s, got)
		}
	}
	for _, s := range []string{
		"We compare (a) 1990, (b) 2000 and (c) 2010.", "We did (a) Feeding. (b) Cooling. (c) Weighing.", "Soil held carbon (C) 2000 mg/kg.", "We used Excel © 2010.",
		"Data were coded in NVivo© 2020 and checked by hand.", "Copyright protection of such data is weak.", "FUNDING: Marsh Pharma Inc.", "Funding Wellcome Trust, Marsh Ltd.",
		"The data are released under a Creative Commons licence.", "This work is a first step.", "Trial registration: NCT01234567.", "PROSPERO 2019 CRD42019123456.",
		"Keywords were leech, cold and weight.", "We searched with the keywords: leech, cold.", "Keywords: leech and cold were searched. Ten trials were found in all.",
		"Readers want to read more", "2019 was the coldest year.", "It extends a paper by Reed. 2016. Cold Leeches. In Leech Days. ACM.", "Odds Ratio 2.1 (95% CI 1.2: 3-4) in 2010.", "Level of evidence: IV.", "Data are at doi:10.1000/182.",
	} {
		if got := cutAbstract(body + " " + s); got != body+" "+s {
			t.Errorf("%q: got %q", s, got)
		}
	}
}

func TestClassify(t *testing.T) {
	for want, texts := range map[string][]string{
		Placeholder: {
			"N/A", "none", "-", "Abstract", "No abstract.", "Abstract not available", "(Abstract unavailable)", "This article does not have an abstract.", "Sin resumen",
			"There is no summary for this record. See the full text instead.", "© 2020 Marsh Ltd.", "Not available.", "The authors have not supplied an abstract for this paper.",
			"An abstract could not be found for this chapter, so we show its first page. Use the link below to get access to the whole book.",
		},
		WebPage: {
			"We use cookies to make this site work. By continuing you accept our cookie policy.",
			"You do not have access to this article. Sign in with your institution or purchase the PDF.",
			"JavaScript is disabled in your browser. Please turn it on and reload the page.",
			"Log in to read the rest. Forgot your password? Subscribe today for full access.",
			"Our website stores small files called cookies on your device. They help us to count visits. You may refuse them in your browser settings.",
			"Access to this content requires a subscription. Please log in or ask your librarian.",
		},
		Menu:   {"Home About Search Current Issue Archives Submit Login Register Contact Us", "Skip to main content Journals Books Sign in Search Share Cite Facebook Twitter Email"},
		Script: {`window.dataLayer = window.dataLayer || []; function tag(){dataLayer.push(arguments);}`, ".box { margin: 0px; color: red; } .top { width: 10px; }", `var n = 0; if (n < 1) { show("a"); }`},
		Contents: {
			"Preface 1. Leeches of Europe 2. Feeding 3. Winter 4. Medical uses Bibliography Index",
			"Contents: Introduction -- The leech -- The pond -- The doctor -- The trade -- Notes",
			"Chapter 1. The Pond. Chapter 2. The Leech. Chapter 3. The Doctor. Chapter 4. The Trade.",
			"1. Introduction 2. Ponds and ditches 3. Feeding habits 4. Winter survival 5. Conclusions References",
		},
		Withdrawal: {
			"Withdrawn.", "Withdrawn by the authors because of an error.", "This manuscript was retracted at the request of the editor.", "Paper withdrawn due to a gap in Lemma 2.",
			"The authors have withdrawn their preprint while they repeat the experiments. Please do not cite it.", "We wish to retract this article, as the cell line was wrong.",
			"The Editor-in-Chief has retracted this article because two figures overlap.", "[This retracts the article DOI: 10.1000/182.].",
			"Retraction: Leeches in the cold, by A. Reed. The above article, published online on 3 May 2019, has been retracted by agreement with the journal.",
			"arXiv admin note: This submission has been removed by arXiv administrators.", "The article has been withdrawn at the request of the authors.",
		},
		"": {
			body, "Leeches bite.", "Cookies made with oat flour were softer. Please note that the panel was small.",
			"Websites use cookies to track users. We measured cookie banners on 500 sites, and most ignore the privacy policy.",
			`Banners say "we use cookies to improve your experience". We study whether users read them. Most accept without reading, whatever the design.`,
			"Consent was withdrawn by four patients.", "The drug has been withdrawn from the market.", "This paper examines why articles are retracted.",
			"We retracted the liver and removed the gall bladder.", "The filter paper was removed after an hour.", "Retracted articles continue to be cited.",
			"Withdrawal symptoms were mild.", "We found that no abstract reported harms in 40 oncology trials.", "No data are available on leech bites in children.",
			"Introduction Leeches bite. Methods We read 10 references and an index of bites.", "Chapter 1 introduces leeches, and chapter 2 covers their feeding in cold ponds.",
			"Preface to the special issue on leeches, with papers on feeding and on winter survival.", `Let $f(x)=g(x);$ then $h_{1}(x)=f(x)^{2}$ and $(a) => (b)$.`,
			"This paper has been withdrawn. " + strings.Repeat(body+" ", 6),
		},
	} {
		for _, s := range texts {
			if got := Classify(cutAbstract(s)); got != want {
				t.Errorf("%q is %q, want %q", s, got, want)
			}
		}
	}
}
