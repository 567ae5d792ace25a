//! What a request points at outright: the symbols and files that it names, the strings that it
//! quotes, and the frames of its traces.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{Corpus, Role};
use super::query::Query;
use super::trace::{self, Located};
use super::words;
use crate::error::Result;
use crate::source::path;
use crate::store::Snapshot;

/// A name that more symbols have points at none of them.
const MAX_NAMESAKES: usize = 100;
/// A string that shares this many trigrams with the request, and with no other string, is quoted.
const QUOTED_TRIGRAMS: f32 = 4.0;
/// Files that are imported by the name of their folder.
const FOLDER_MODULES: [&str; 3] = ["__init__", "index", "mod"];

/// A name with all that qualifies it, or a path.
static CHAIN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[A-Za-z_][A-Za-z0-9_]*((\.|::|#|/|\\|->|-)[A-Za-z_][A-Za-z0-9_]*)*").unwrap()
});

/// What points at one document. Each is from 0 to 1.
#[derive(Default, Clone, Copy)]
pub struct Clue {
    pub named: f32,
    /// It is named with its class or its module.
    pub qualified: f32,
    pub message: f32,
    /// The innermost frame of the project has 1.
    pub frame: f32,
    /// Its place among the project's frames of a trace, from 1 for the innermost.
    pub frame_number: Option<usize>,
}

/// What points at one file.
#[derive(Default, Clone, Copy)]
pub struct FileClue {
    pub named: f32,
    pub message: f32,
}

pub struct Clues {
    pub documents: FxHashMap<usize, Clue>,
    pub files: Vec<FileClue>,
}

/// A definition outside the tests.
struct Namesake {
    document: usize,
    /// The name of its class, or else of its file.
    qualifier: String,
}

impl Clues {
    pub fn new(query: &Query, corpus: &Corpus, snapshot: &Snapshot) -> Result<Self> {
        let files = vec![FileClue::default(); corpus.files.len()];
        let mut clues = Self { documents: FxHashMap::default(), files };
        let chains = chains(&query.prose);
        clues.add_symbols(&chains, corpus, snapshot)?;
        clues.add_files(&chains, corpus);
        clues.add_messages(&query.prose, corpus);
        for frames in trace::locate(&query.traces, snapshot)? {
            clues.add_frames(&frames, corpus);
        }
        Ok(clues)
    }

    fn add_symbols(
        &mut self,
        chains: &[Chain],
        corpus: &Corpus,
        snapshot: &Snapshot,
    ) -> Result<()> {
        let mut known: FxHashMap<&str, Vec<Namesake>> = FxHashMap::default();
        for chain in chains.iter().filter(|chain| !chain.text.contains('/')) {
            for (position, &name) in chain.parts.iter().enumerate() {
                if !known.contains_key(name) {
                    known.insert(name, namesakes(name, corpus, snapshot)?);
                }
                let qualifier = position.checked_sub(1).map(|before| chain.parts[before]);
                self.add_namesakes(&known[name], qualifier);
            }
        }
        Ok(())
    }

    fn add_namesakes(&mut self, all: &[Namesake], qualifier: Option<&str>) {
        let mut meant = Vec::from_iter(all.iter().filter(|it| Some(&*it.qualifier) == qualifier));
        let is_qualified = !meant.is_empty();
        if !is_qualified && all.len() <= MAX_NAMESAKES {
            meant.extend(all);
        }
        let share = (meant.len() as f32).sqrt().recip();
        for namesake in meant {
            let clue = self.documents.entry(namesake.document).or_default();
            clue.named = clue.named.max(share);
            if is_qualified {
                clue.qualified = clue.qualified.max(share);
            }
        }
    }

    /// A path or a module's name means the files that share the longest ending with it.
    fn add_files(&mut self, chains: &[Chain], corpus: &Corpus) {
        let chains = Vec::from_iter(chains.iter().filter(|chain| chain.parts.len() > 1));
        let names = FxHashSet::from_iter(chains.iter().flat_map(|chain| &chain.parts).copied());
        let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (number, file) in corpus.files.iter().enumerate() {
            let name = module_parts(file.path).next().unwrap_or_default();
            if names.contains(name) && !path::is_test(file.path) {
                by_name.entry(name).or_default().push(number);
            }
        }
        for chain in chains {
            for (position, name) in chain.parts.iter().enumerate() {
                let Some(files) = by_name.get(name) else { continue };
                let shared = |file: usize| chain.shared_with(position, corpus.files[file].path);
                let longest = files.iter().map(|&file| shared(file)).max().filter(|&it| it > 1);
                let meant = Vec::from_iter(files.iter().filter(|&&it| Some(shared(it)) == longest));
                for &&file in &meant {
                    // The folders on the way to a module are not what is meant.
                    let is_folder = path::stem(corpus.files[file].path) != *name;
                    let strength = if is_folder { 0.3 } else { 1.0 } / meant.len() as f32;
                    self.files[file].named = self.files[file].named.max(strength);
                }
            }
        }
    }

    fn add_messages(&mut self, prose: &str, corpus: &Corpus) {
        let mut trigrams = words::trigrams(prose);
        trigrams.sort_unstable();
        trigrams.dedup();
        let mut shared: FxHashMap<usize, f32> = FxHashMap::default();
        for trigram in trigrams {
            let holders = corpus.postings(trigram);
            for holder in &holders {
                *shared.entry(holder.document as usize).or_default() += 1.0 / holders.len() as f32;
            }
        }
        // Three words may be the same by chance.
        for (document, count) in shared.into_iter().filter(|&(_, count)| count > 1.0) {
            let strength = (count / QUOTED_TRIGRAMS).min(1.0);
            self.documents.entry(document).or_default().message = strength;
            let file = &mut self.files[corpus.file_number(document)];
            file.message = file.message.max(strength);
        }
    }

    fn add_frames(&mut self, frames: &[Located], corpus: &Corpus) {
        for (number, frame) in (1..).zip(frames) {
            let Some(document) = corpus.find(&frame.file, frame.id) else { continue };
            let strength = (number as f32).sqrt().recip();
            let clue = self.documents.entry(document).or_default();
            if strength > clue.frame {
                clue.frame = strength;
                clue.frame_number = Some(number);
            }
        }
    }
}

struct Chain<'t> {
    text: &'t str,
    parts: Vec<&'t str>,
}

impl Chain<'_> {
    /// How many parts of a file's path it has, if that at `position` is the file's name.
    fn shared_with(&self, position: usize, file: &str) -> usize {
        let own = self.parts[..=position].iter().rev();
        let shared = own.zip(module_parts(file)).take_while(|(a, b)| *a == b).count();
        shared + usize::from(self.parts.get(position + 1) == Some(&path::extension(file)))
    }
}

/// The names by which a file is imported, from its own outward.
fn module_parts(file: &str) -> impl Iterator<Item = &str> {
    let own =
        Some(path::stem(file)).filter(|stem| !FOLDER_MODULES.contains(stem) || !file.contains('/'));
    own.into_iter().chain(path::folder(file).rsplit('/'))
}

/// Those that are written as code, each once.
fn chains(prose: &str) -> Vec<Chain<'_>> {
    let mut seen = FxHashSet::default();
    let mut chains = Vec::new();
    for found in CHAIN.find_iter(prose) {
        let text = found.as_str();
        let parts = text.split("->").flat_map(|it| it.split(['.', ':', '#', '/', '\\']));
        let parts = Vec::from_iter(parts.filter(|part| !part.is_empty()));
        let before = prose[..found.start()].trim_end_matches(' ');
        let starts_sentence = before.is_empty() || before.ends_with(['.', '\n']);
        let is_code = parts.len() > 1
            || text.contains('_')
            || text.chars().skip(usize::from(starts_sentence)).any(char::is_uppercase)
            || prose[found.end()..].starts_with(['(', '`'])
            || text == prose.trim();
        if is_code && seen.insert(text) {
            chains.push(Chain { text, parts });
        }
    }
    chains
}

fn namesakes(name: &str, corpus: &Corpus, snapshot: &Snapshot) -> Result<Vec<Namesake>> {
    let mut found = Vec::new();
    let known = [("name", name.into()), ("is_test", false.into())];
    snapshot.scan("symbol", &known, ["id", "file", "qualified"], |[id, file, qualified]| {
        let document = corpus.find(file.text(), id.number());
        if let Some(document) = document.filter(|&it| corpus.documents[it].role != Role::Text) {
            let owner = qualified.text().rsplit('.').nth(1);
            let qualifier = owner.or(module_parts(file.text()).next()).unwrap_or_default();
            found.push(Namesake { document, qualifier: qualifier.to_owned() });
        }
    })?;
    Ok(found)
}
