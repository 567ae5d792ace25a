//! Scores symbols and files by the words of a request, with BM25.
//!
//! Each keyword counts by its best term.

use super::index::{Corpus, Posting};
use super::query::{Keyword, Query};

/// BM25's `k1`.
const SATURATION: f32 = 1.2;
/// BM25's `b`, and the length in terms that it is relative to.
const FILE_DILUTION: f32 = 0.75;
const USUAL_FILE_LENGTH: f32 = 1000.0;

/// Each is by the number of a document, or of a file.
pub struct WordScores {
    pub symbol: Vec<f32>,
    pub symbol_by_title: Vec<f32>,
    /// How many words of its name the request has.
    pub name_words: Vec<f32>,
    /// The share of the request's words that it has.
    pub request_share: Vec<f32>,
    pub file: Vec<f32>,
    pub file_by_title: Vec<f32>,
    pub path_by_title: Vec<f32>,
    /// By the names that the file defines.
    pub file_names: Vec<f32>,
    word_count: f32,
    /// For each keyword, the documents that have it, in order.
    symbols: Vec<Vec<InSymbol>>,
}

#[derive(Clone, Copy)]
struct InSymbol {
    document: u32,
    score: f32,
    fit: f32,
    name_fit: f32,
}

#[derive(Clone, Copy)]
struct InFile {
    file: usize,
    score: f32,
    path_score: f32,
    names_score: f32,
}

/// How a term stands in a file.
struct FileCount {
    file: usize,
    count: f32,
    in_path: bool,
    in_names: bool,
}

/// How much a term tells.
#[derive(Clone, Copy)]
struct Rarity {
    among_symbols: f32,
    among_files: f32,
    among_paths: f32,
}

impl Rarity {
    fn of(corpus: &Corpus, postings: &[Posting], files: &[FileCount]) -> Self {
        // A word that names a subject recurs within a file, where a passing word stands once.
        let occurrences: f32 = files.iter().map(|file| file.count).sum();
        let holders = files.iter().filter(|file| file.count > 0.0).count();
        let burstiness = ((occurrences + 1.0) / (holders as f32 + 1.0)).ln_1p().sqrt();
        let idf =
            |all: usize, some: usize| burstiness * ((all as f32 + 1.0) / (some as f32 + 0.5)).ln();
        Self {
            among_symbols: idf(corpus.documents.len(), postings.len()),
            among_files: idf(corpus.files.len(), holders),
            among_paths: idf(corpus.files.len(), files.iter().filter(|file| file.in_path).count()),
        }
    }

    fn at_most(self, ceiling: Self) -> Self {
        Self {
            among_symbols: self.among_symbols.min(ceiling.among_symbols),
            among_files: self.among_files.min(ceiling.among_files),
            among_paths: self.among_paths.min(ceiling.among_paths),
        }
    }
}

impl WordScores {
    pub fn new(corpus: &Corpus, query: &Query) -> Self {
        let by_document = || vec![0.0; corpus.documents.len()];
        let by_file = || vec![0.0; corpus.files.len()];
        let mut scores = Self {
            symbol: by_document(),
            symbol_by_title: by_document(),
            name_words: by_document(),
            request_share: by_document(),
            file: by_file(),
            file_by_title: by_file(),
            path_by_title: by_file(),
            file_names: by_file(),
            word_count: query.word_count() as f32,
            symbols: Vec::new(),
        };
        for keyword in &query.keywords {
            let (symbols, files) = matches(corpus, keyword);
            scores.add_files(keyword, &files);
            scores.add_symbols(keyword, symbols);
        }
        scores
    }

    fn add_symbols(&mut self, keyword: &Keyword, symbols: Vec<InSymbol>) {
        for found in &symbols {
            let document = found.document as usize;
            self.symbol[document] += keyword.weight * found.score;
            self.symbol_by_title[document] += keyword.title_weight * found.score;
            if !keyword.is_compound {
                self.name_words[document] += found.name_fit;
                self.request_share[document] += found.fit / self.word_count;
            }
        }
        self.symbols.push(symbols);
    }

    fn add_files(&mut self, keyword: &Keyword, files: &[InFile]) {
        for &InFile { file, score, path_score, names_score } in files {
            self.file[file] += keyword.weight * score;
            self.file_by_title[file] += keyword.title_weight * score;
            self.path_by_title[file] += keyword.title_weight * path_score;
            self.file_names[file] += keyword.weight * names_score;
        }
    }

    /// The keywords that a document has, those that add most to its score first.
    pub fn keywords_of<'k>(&self, document: usize, keywords: &'k [Keyword]) -> Vec<&'k Keyword> {
        let mut found = Vec::new();
        for (keyword, symbols) in keywords.iter().zip(&self.symbols) {
            if let Ok(at) = symbols.binary_search_by_key(&document, |it| it.document as usize) {
                found.push((keyword, (keyword.weight + keyword.title_weight) * symbols[at].score));
            }
        }
        found.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        found.into_iter().map(|(keyword, _)| keyword).collect()
    }
}

fn matches(corpus: &Corpus, keyword: &Keyword) -> (Vec<InSymbol>, Vec<InFile>) {
    let mut symbols = Vec::new();
    let mut files = Vec::new();
    // A rare synonym must not count for more than the common word that it stands for.
    let mut ceiling = None;
    for &(term, fit) in &keyword.terms {
        let postings = corpus.postings(term);
        let counts = file_counts(corpus, &postings);
        let rarity = Rarity::of(corpus, &postings, &counts);
        let rarity = rarity.at_most(*ceiling.get_or_insert(rarity));
        symbols.extend(postings.iter().map(|posting| in_symbol(posting, rarity, fit)));
        files.extend(counts.iter().map(|count| in_file(corpus, count, rarity, fit)));
    }
    if keyword.terms.len() > 1 {
        symbols.sort_by(|a, b| a.document.cmp(&b.document).then(b.score.total_cmp(&a.score)));
        symbols.dedup_by_key(|found| found.document);
        files.sort_by(|a, b| a.file.cmp(&b.file).then(b.score.total_cmp(&a.score)));
        files.dedup_by_key(|found| found.file);
    }
    (symbols, files)
}

fn file_counts(corpus: &Corpus, postings: &[Posting]) -> Vec<FileCount> {
    let file_of = |posting: &Posting| corpus.file_number(posting.document as usize);
    let by_file = postings.chunk_by(|a, b| file_of(a) == file_of(b));
    by_file
        .map(|own| FileCount {
            file: file_of(&own[0]),
            count: own.iter().map(|posting| f32::from(posting.count)).sum(),
            in_path: own[0].in_path,
            in_names: own.iter().any(|posting| posting.in_name),
        })
        .collect()
}

fn saturated(frequency: f32) -> f32 {
    frequency / (frequency + SATURATION)
}

fn in_symbol(posting: &Posting, rarity: Rarity, fit: f32) -> InSymbol {
    InSymbol {
        document: posting.document,
        score: fit * rarity.among_symbols * saturated(posting.weight),
        fit,
        name_fit: if posting.in_name { fit } else { 0.0 },
    }
}

fn in_file(corpus: &Corpus, found: &FileCount, rarity: Rarity, fit: f32) -> InFile {
    let length = corpus.files[found.file].length as f32 / USUAL_FILE_LENGTH;
    let frequency = found.count / (1.0 - FILE_DILUTION + FILE_DILUTION * length);
    InFile {
        file: found.file,
        score: fit * rarity.among_files * saturated(frequency),
        path_score: if found.in_path { fit * rarity.among_paths } else { 0.0 },
        names_score: if found.in_names { fit * rarity.among_files } else { 0.0 },
    }
}
