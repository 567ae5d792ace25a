//! Compiles a language's queries, or at first only the patterns that the trees at hand can match.
//!
//! tree-sitter takes up to a second for all the patterns of a language, and cannot store the result.
//! A command that follows an edit parses one file, which needs a part of them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use tree_sitter::{Query, Tree};

use super::captures::{Capture, Settings};
use super::patterns::{self, Kinds, Pattern};
use crate::error::{Error, Result};
use crate::lang::{self, Language};

/// Each part of the queries is one more walk over every tree. So once a language has this many, or its
/// trees this many nodes, all its patterns are compiled as one.
const MAX_PARTS: usize = 8;
const MAX_NODES: usize = 100_000;
/// Fewer patterns than this are not worth a thread.
const MIN_PATTERNS_PER_THREAD: usize = 12;
const MAX_THREADS: usize = 4;

/// Some of a language's patterns, as one query.
pub struct Compiled {
    pub query: Query,
    pub captures: Vec<Capture>,
    /// By the query's pattern.
    pub settings: Vec<Settings>,
    /// By the query's pattern, its place among all those of the language.
    pub ranks: Vec<u32>,
}

/// What has been compiled of one language.
#[derive(Default)]
struct Queries {
    whole: OnceLock<Result<Compiled, String>>,
    parts: Mutex<Option<Parts>>,
    expects_many_files: AtomicBool,
}

struct Parts {
    compiled: Vec<&'static Compiled>,
    /// The patterns that are in none of them, each with its rank.
    waiting: Vec<(u32, Pattern<'static>)>,
    nodes: usize,
}

static QUERIES: LazyLock<Vec<Queries>> =
    LazyLock::new(|| Language::all().iter().map(|_| Queries::default()).collect());

/// Has all the patterns compiled at once, when the first of those files is parsed.
pub fn expect_many_files(language: &Language) {
    QUERIES[language.index()].expects_many_files.store(true, Ordering::Relaxed);
}

/// Queries that together hold every pattern which can match in `tree`, each once.
pub fn for_tree(language: &Language, tree: &Tree) -> Result<Vec<&'static Compiled>> {
    let queries = &QUERIES[language.index()];
    let may_be_partial = queries.whole.get().is_none()
        && !queries.expects_many_files.load(Ordering::Relaxed)
        // Whoever is writing queries needs to hear of an error in any of them.
        && !lang::has_own_queries();
    match may_be_partial.then(|| queries.parts(language, tree)).flatten() {
        Some(parts) => Ok(parts),
        None => Ok(vec![whole(language)?]),
    }
}

pub fn whole(language: &Language) -> Result<&'static Compiled> {
    let compile = || Compiled::new(language, &source(language), 0..);
    let compiled = QUERIES[language.index()].whole.get_or_init(compile);
    compiled.as_ref().map_err(|why| Error::Language(why.clone()))
}

fn source(language: &Language) -> String {
    language.queries().map(|(_, text)| text).collect()
}

impl Queries {
    /// There are none once the whole is the better choice.
    fn parts(&self, language: &Language, tree: &Tree) -> Option<Vec<&'static Compiled>> {
        let mut parts = self.parts.lock().unwrap_or_else(PoisonError::into_inner);
        if parts.is_none() {
            let mut waiting = Vec::new();
            for (_, text) in language.queries() {
                waiting.extend(patterns::split(text)?);
            }
            let waiting = (0..).zip(waiting).collect();
            *parts = Some(Parts { compiled: Vec::new(), waiting, nodes: 0 });
        }
        let parts = parts.as_mut()?;
        parts.nodes += tree.root_node().descendant_count();
        if parts.nodes > MAX_NODES {
            return None;
        }
        parts.extend(language, tree)?;
        Some(parts.compiled.clone())
    }
}

impl Parts {
    /// Compiles what `tree` needs and is still waiting.
    fn extend(&mut self, language: &Language, tree: &Tree) -> Option<()> {
        let grammar = language.grammar();
        let kinds = Kinds::of(tree, &grammar);
        let needed: Vec<&(u32, Pattern)> =
            self.waiting.iter().filter(|(_, pattern)| pattern.may_match(&kinds)).collect();
        if needed.is_empty() {
            return Some(());
        }
        if self.compiled.len() >= MAX_PARTS {
            return None;
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = (needed.len() / MIN_PATTERNS_PER_THREAD).clamp(1, cores.min(MAX_THREADS));
        let compile_share = |first: usize| {
            let share = needed.iter().skip(first).step_by(threads);
            let source: String = share.clone().flat_map(|(_, it)| [it.text, "\n"]).collect();
            Compiled::new(language, &source, share.map(|&&(rank, _)| rank)).ok()
        };
        // A worker of rayon's could take up another file meanwhile, and wait for its own lock.
        let compiled: Option<Vec<Compiled>> = std::thread::scope(|scope| {
            let others: Vec<_> =
                (1..threads).map(|n| scope.spawn(move || compile_share(n))).collect();
            let own = compile_share(0);
            others.into_iter().map(|thread| thread.join().ok()?).chain([own]).collect()
        });
        self.compiled.extend(compiled?.into_iter().map(|part| &*Box::leak(Box::new(part))));
        self.waiting.retain(|(_, pattern)| !pattern.may_match(&kinds));
        Some(())
    }
}

impl Compiled {
    /// The places in its errors are right if `source` is all of the language's queries.
    #[tracing::instrument(level = "debug", skip_all, fields(language = language.id(), bytes = source.len()))]
    fn new(
        language: &Language,
        source: &str,
        ranks: impl Iterator<Item = u32>,
    ) -> Result<Self, String> {
        let at = |offset: usize, why: &str| format!("{}: {why}", place(language, offset));
        let query = Query::new(&language.grammar(), source).map_err(|error| {
            let why = format!("{:?} error for {}: {}", error.kind, language.id(), error.message);
            at(error.offset, &why)
        })?;
        let capture = |name: &&str| {
            let offset = source.find(&format!("@{name}")).unwrap_or_default();
            Capture::parse(name).ok_or_else(|| at(offset, &format!("@{name} is not a capture")))
        };
        let settings = |pattern| {
            let settings = Settings::parse(query.property_settings(pattern));
            settings.map_err(|why| at(query.start_byte_for_pattern(pattern), &why))
        };
        Ok(Self {
            captures: query.capture_names().iter().map(capture).collect::<Result<_, _>>()?,
            settings: (0..query.pattern_count()).map(settings).collect::<Result<_, _>>()?,
            ranks: ranks.take(query.pattern_count()).collect(),
            query,
        })
    }
}

/// The file and line of a byte in the joined queries.
fn place(language: &Language, mut offset: usize) -> String {
    for (path, text) in language.queries() {
        if let Some(before) = text.as_bytes().get(..offset) {
            let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
            return format!("queries/{path}:{line}");
        }
        offset -= text.len();
    }
    format!("queries/{}", language.id())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_valid_queries_that_are_split_as_tree_sitter_splits_them() {
        for language in Language::all() {
            let query = &whole(language).unwrap().query;
            let theirs = (0..query.pattern_count()).map(|at| query.start_byte_for_pattern(at));
            let source = source(language);
            let start = |pattern: &Pattern| pattern.text.as_ptr().addr() - source.as_ptr().addr();
            let ours: Vec<usize> = patterns::split(&source).unwrap().iter().map(start).collect();
            assert!(!ours.is_empty());
            assert_eq!(ours, Vec::from_iter(theirs), "{}", language.id());
        }
    }
}
