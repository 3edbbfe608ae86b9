package phrase

import "strings"

// The lists in this file were written for it, by a model. They are a last
// resort: what a paper's own text shows comes first.

func set(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

// abbreviations are followed by a full stop that seldom ends a sentence.
var abbreviations = set(`al approx cf co corp dept dr eq fig figs gov inc jr ltd mr mrs mt prof sen sp spp sr st vol vs`)

const irregularPlurals = `matrices:matrix vertices:vertex indices:index simplices:simplex appendices:appendix
	vortices:vortex helices:helix cortices:cortex criteria:criterion phenomena:phenomenon automata:automaton
	polyhedra:polyhedron tetrahedra:tetrahedron mitochondria:mitochondrion spectra:spectrum bacteria:bacterium
	curricula:curriculum equilibria:equilibrium maxima:maximum minima:minimum optima:optimum extrema:extremum
	strata:stratum momenta:momentum corpora:corpus genera:genus schemata:schema nuclei:nucleus stimuli:stimulus
	radii:radius loci:locus foci:focus fungi:fungus tori:torus moduli:modulus calculi:calculus thesauri:thesaurus
	viruses:virus buses:bus campuses:campus statuses:status censuses:census fetuses:fetus bonuses:bonus
	biases:bias gases:gas lenses:lens aliases:alias atlases:atlas crises:crisis metastases:metastasis
	children:child women:woman men:man mice:mouse teeth:tooth feet:foot halves:half knives:knife wives:wife
	wolves:wolf shelves:shelf quizzes:quiz leaves:leaf calves:calf geese:goose cocci:coccus bacilli:bacillus
	emboli:embolus thrombi:thrombus alveoli:alveolus glomeruli:glomerulus sinuses:sinus foetuses:foetus taxa:taxon
	ganglia:ganglion epithelia:epithelium mycelia:mycelium consortia:consortium cilia:cilium sera:serum testes:testis
	stomata:stoma apices:apex`

// notPlurals would otherwise share a stem with GP, IO, HTTP and the like.
const notPlurals = `cmos dns dos gis gps https ios mems qos sars sms tls`

// commonEndings mark a word as no name.
var commonEndings = strings.Fields(`tion sion ing ity ment ness ance ence ancy ency ism ogy phy ics ure ive ous ical
	al ic ed ly able ible ors ers ions ies ems sis`)

// knownWords holds, by their lower case, acronyms and names that are no ordinary word as well.
var knownWords = func() map[string]string {
	known := map[string]string{}
	for word := range strings.FieldsSeq(knownAcronyms + " " + knownNames) {
		known[strings.ToLower(word)] = word
	}
	return known
}()

const knownAcronyms = `ACM ADHD AI API ASIC ATM BGP CAD CDMA CFD CMOS CNN COVID CPU CRISPR CSCW CSS CT CUDA DNA DNS DSP
	ECG EEG EMG ERP EU FBI FDA FEM FFT fMRI FPGA GDP GIS GPS GPU GSM GUI HCI HIV HMM HPC HTML HTTP HTTPS ICT IEEE iOS IoT
	IP IPv ISO JPEG JSON LHC LLM LSTM LTE MEMS MIMO MPEG MPI MRI mRNA NASA NATO NLP NMR NP OFDM OLAP OpenMP PCA PCR PDE QCD
	QoS RDF RFID RNA RNN SDN SPARQL SQL SVD SVM TCP UAV UDP UK UML URL USA USB UV VLSI VoIP VR WiFi WiMAX WLAN WWW XML`

const knownNames = `Abelian Alzheimer Banach Bayes Bayesian Bernoulli Bessel Boltzmann Boolean Bose Brownian Carlo
	Cartesian Cauchy Chebyshev Coulomb Delaunay Dijkstra Dirac Dirichlet Doppler Einstein Euclidean Euler Eulerian Fermi
	Feynman Fibonacci Fourier Gabor Galerkin Galois Gauss Gaussian Gibbs Hamiltonian Hausdorff Heisenberg Hermite Hessian
	Higgs Hilbert Hoare Hopf Hough Hubble Huffman Ising Jacobi Jacobian Kalman Kolmogorov Krylov Lagrange Lagrangian
	Laplace Laplacian Lorentz Lyapunov Markov Markovian Maxwell Monte Nash Navier Newton Newtonian Pareto Parkinson Petri
	Planck Poisson Raman Rayleigh Reynolds Riemann Riemannian Schrödinger Shannon Sobolev Steiner Stokes Taylor Turing
	Viterbi Voronoi Wiener
	Android Bitcoin Bluetooth Ethernet Facebook Fortran GitHub Google Haskell Intel Java JavaScript Linux MapReduce
	Microsoft Prolog Twitter Unix Wikipedia YouTube
	Africa African America American Arabic Asia Asian Australia Australian Brazil Brazilian Britain British California
	Canada Canadian China Chinese Dutch Egypt England English Europe European France French German Germany Greek Hindi
	India Indian Indonesia Iran Iraq Israel Italian Italy Japan Japanese Korea Korean London Mexico Pakistan Portuguese
	Russia Russian Spain Spanish Sweden Swedish Syria Taiwan Tokyo Turkish Ukraine`
