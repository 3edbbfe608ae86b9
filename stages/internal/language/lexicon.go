package language

type lexicon struct {
	code   string
	script script
	words  string
}

// lexicons lists the commonest function words of the languages that papers are
// mostly written in, English first. A word that two languages share must be in
// both lists, or it would count as a difference between them. Latin words of
// one letter are left out, because they are also variables. Some forms come
// without their accents too, as some dumps have them.
var lexicons = [...]lexicon{
	{"en", latin, `the of and to in is for that with on are we this as by be an from which it can our at has have these
		or was were not their its been such than between also more both into but they using used based how when while however
		there other each only over through will may two new most one all some about what who would should could had he she his
		her you your if no do does so then them those where after under during without within many well use paper results study
		show up out us my me very any`},
	{"fr", latin, `de la le les des et en du un une est que qui dans pour par sur au aux ce cette ces il elle ils nous on ne
		pas plus sont ont été ete être etre avec se sa son ses leur leurs ou où mais comme entre ainsi aussi à qu dont lors
		chez selon sans sous deux très tout tous peut fait était je vous si étude résultats`},
	{"es", latin, `de la el en los las del que se un una por con para es al lo como más mas su sus entre este esta estos estas
		no ha han son fue sobre pero sin desde también tambien ser le ya muy cuando donde hay así cada dos según hasta durante
		está si me ni todo fueron tiene puede estudio trabajo resultados`},
	{"pt", latin, `de da do das dos em no na nos nas um uma que se por para com os as ao aos à às é não nao como mais mas foi
		foram são sao ser seu sua seus suas entre este esta estes sobre pelo pela pelos também tambem ou já tem sem até muito
		está isso essa esse neste desde cada durante me estudo trabalho resultados`},
	{"it", latin, `di il la le lo gli del della delle dei degli dello dell in un una uno che per con su da dal dalla al alla alle
		ai nel nella nei nelle sul sulla è non si sono come più anche tra ed ma se questo questa questi stato stata essere ha
		hanno ad all nell suo sua loro cui ne ci studio risultati`},
	{"ca", latin, `de la el els les del dels en un una que per amb es és al als com més seu seva aquest aquesta aquests entre
		no ha han són però sobre també va ser hi on pel fins està
		mes pero tambe estat seus seves molt quan sense`},
	{"ro", latin, `de la în in și şi si cu pe un din că care este sunt pentru se nu mai al ale lui sau prin au fost ca să
		acest această cel cea dar fi între după unei unui`},
	{"la", latin, `et in est non ad cum ut quae qui quod de ex sed per sunt esse ab atque aut etiam enim autem vel hoc quam si se`},
	{"de", latin, `der die das und in den von zu mit des ist im für fur auf dem nicht ein eine einer eines einem einen als auch
		es an werden wird wurde wurden aus er sie dass daß nach bei um am sind wie über zum zur sich oder aber vor durch bis
		hat haben war kann können diese dieser dieses zwischen unter sowie nur noch so wir ich man wenn was also`},
	{"nl", latin, `de het een en van in is dat op te voor met zijn die niet aan er om ook als door bij naar uit worden wordt
		werd deze dit of maar dan over tot heeft hebben kan kunnen we wij ze zij hij ik je was nog wel meer tussen geen zich wat al`},
	{"af", latin, `die en van in is dat op te vir met nie het om ook as deur by na uit word hierdie dit of maar wat tot kan ons
		hulle sy was aan se sal tussen`},
	{"sv", latin, `och att det som en på är av för med till den har de inte om ett men var sig från vi så kan man när ska
		också eller under efter vid mellan denna detta dessa hur än han hon jag sin mot bara där studien`},
	{"da", latin, `og at det som en på er af for med til den har de ikke om et men var sig fra vi så kan man når skal også
		eller under efter ved mellem denne dette disse hvordan end han hun jeg sin der blev blive være nogle meget`},
	{"nb", latin, `og at det som en på er av for med til den har de ikke om et men var seg fra vi så kan man når skal også
		eller under etter ved mellom denne dette disse hvordan enn han hun jeg sin der ble bli være noen mye å`},
	{"fi", latin, `ja on ei että se oli ovat myös tai kuin mutta sekä joka jotka kun niin ole sen tämä tässä tämän ne voi
		mukaan kanssa välillä olla ollut jos vain sitä hän avulla`},
	{"et", latin, `ja on ei et see oli ka või kui aga ning mis kes ole selle seda nende oma kuid vahel siis veel mida ta`},
	{"hu", latin, `az és hogy nem is egy van meg de ez el volt már csak mint még vagy között által szerint ezt azt amely
		valamint után során kell lehet pedig alapján`},
	{"pl", latin, `na do nie się sie to jest że ze od po za dla przez oraz jak ale co są czy ich jego jej tym tego tej ten
		które który która których przy być był była było może lub także również między pod nad we już tylko został zostały pracy`},
	{"cs", latin, `na do se je to že ze od po za pro jak ale co jsou jako jeho její jejich které který která při být byl byla
		bylo nebo také mezi pod nad ve již jen by si tak této tento práce podle není`},
	{"sk", latin, `na do sa je to že zo od po za pre ako ale čo sú jeho jej ich ktoré ktorý ktorá pri byť bol bola bolo alebo
		aj medzi pod nad vo už len by si tak tejto tento práce podľa nie`},
	{"hr", latin, `na do se je to da od po za su kao ali što koji koja koje pri biti bio bila bilo ili te među iz sa već
		samo bi nije ne ovaj ovom kako prema između kod nakon radu`},
	{"sl", latin, `na do se je to da od po za so kot ki in pri biti bil bila bilo ali ter med iz že samo bi ni ne tudi pa
		smo lahko kako tem zaradi`},
	{"lt", latin, `ir yra kad su iš į ar bet kaip tai buvo apie nuo per bei jų jo kai taip pat dėl tarp arba kurie gali`},
	{"lv", latin, `un ir ar no par uz kas ka lai bet vai arī tika tiek kā to tā šī pēc starp var nav bija pie līdz`},
	{"tr", latin, `ve bir bu da de için icin ile olarak olan daha çok en gibi ise ya veya her ne kadar sonra göre arasında
		olduğu ancak ama ki mi değil üzere tarafından ilgili hem çalışmada çalışma`},
	{"id", latin, `yang dan di dengan untuk dari ini dalam pada adalah itu ke tidak akan oleh atau juga dapat sebagai ada
		karena telah secara terhadap bahwa tersebut lebih serta yaitu sudah bisa saat para kami mereka merupakan menggunakan
		penelitian hasil sehingga antara`},
	{"tl", latin, `ang ng sa na mga at ay para ito hindi kung ni si may mula siya nito din rin upang isang`},
	{"vi", latin, `và của là các có trong được cho với một những này không để đã về từ trên khi đến tại theo nghiên cứu`},
	{"ru", cyrillic, `и в на с по не что для из к о от как а при это за его их или также у но до был была были было между
		которые этом он она они так же только может является статье`},
	{"uk", cyrillic, `і й в у на з із по не що для до від як а при це за його їх або також але та був була були було між які
		який цьому він вона вони так може є статті`},
	{"bg", cyrillic, `и в на с по не че за от като а при това са се да е или също но до беше между които който този тази
		те той ще може към във със`},
	{"sr", cyrillic, `и у на с са по не да за од као а при то су се је или али до био била између који која које овај
		што из како није`},
	{"ar", arabic, `في من على إلى الى أن ان عن مع هذا هذه التي الذي ما لا بين كما أو ذلك قد كان خلال و`},
	{"fa", arabic, `در به از که این را با است برای آن بر یک شده شد های می بین تا نیز بود و`},
	{"ur", arabic, `کے میں کی ہے اور سے کا کو نے پر ہیں یہ کہ اس ایک بھی تھا و`},
}
