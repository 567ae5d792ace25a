//! The relations `changed`, `former_use` and `added_import`, which are computed for the query that names them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::added_imports::{TopLevel, added_imports};
use super::difference::{Baseline, Difference, FileChange};
use super::ids::{Ids, id};
use super::load::{Caching, Loaded, Loader};
use super::manifest::{Content, Entry, Manifest};
use super::rows::{MODULE_NAME, push};
use super::tree::Tree;
use super::{Index, on_workers, preprocess};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::extract::Facts;
use crate::extract::facts::{Flags, Kind, Symbol, SymbolIndex};
use crate::lang::{self, Detector, Family, Language};
use crate::resolve::{Edges, FileId, SymbolRef, digest};
use crate::source::config::Config;
use crate::source::git::{self, Former};
use crate::source::{self, Exclusions, Root, Stamp, path};
use crate::store::{Block, BlockBuilder, Cache, Cell, Snapshot, Value, schema};

pub const RELATIONS: [&str; 3] = ["changed", "former_use", "added_import"];

struct Change {
    symbol: i64,
    qualified: String,
    file: String,
    kind: ChangeKind,
    is_redecorated: bool,
    former_signature: Option<String>,
    was_exported: bool,
    /// Each module and name that a file imports now, if nothing else differs in its top-level code.
    added_imports: Vec<(String, Option<String>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ChangeKind {
    Added,
    Modified,
    Removed,
}

impl ChangeKind {
    fn as_str(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Removed => "removed",
        }
    }
}

struct Use {
    source: i64,
    target: i64,
    file: String,
    line: u32,
    name: String,
    kind: &'static str,
}

/// One version of a symbol.
struct Version {
    qualified: String,
    signature: String,
    is_exported: bool,
    /// A digest of the lines that are its own.
    text: u64,
    /// A digest of its lines before that of its name.
    decorators: u64,
}

impl Version {
    fn differs_from(&self, other: &Self) -> bool {
        self.text != other.text || self.decorators != other.decorators
    }
}

/// The symbols of a file, by id.
type Outline = BTreeMap<i64, Version>;

/// A line belongs to the innermost definition around it, so that editing a method does not change
/// its class. An assignment in a function is the function's, even if it declares a field.
fn outline(path: &str, facts: &Facts, text: &str) -> Outline {
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    let range = |symbol: &Symbol| {
        (symbol.start_line as usize - 1).min(lines.len())
            ..(symbol.end_line as usize).min(lines.len())
    };
    let kind = |position: usize| -> Kind { facts[facts.symbols[position].def].kind };
    // The variables of a component's script are not its locals.
    let is_function = |position: usize| {
        let def = &facts[facts.symbols[position].def];
        def.kind.is_callable() && !def.flags.contains(Flags::COMPONENT)
    };
    let mut owners = vec![0; lines.len()];
    for (position, symbol) in facts.symbols.iter().enumerate() {
        for owner in owners.get_mut(range(symbol)).into_iter().flatten() {
            if !kind(position).is_variable() || !is_function(*owner) {
                *owner = position;
            }
        }
    }
    let entry = |(position, symbol): (usize, &Symbol)| {
        let is_file = position == 0;
        let is_own = |&line: &usize| {
            owners[line] == position || (!is_file && line + 1 == symbol.line as usize)
        };
        // An empty line in a function or a value may be part of a string.
        let has_text = kind(position).is_callable() || kind(position).is_variable();
        let own = range(symbol).filter(is_own).map(|line| lines[line]);
        let own: Vec<&str> = own.filter(|line| has_text || !line.is_empty()).collect();
        let above = range(symbol).take_while(|&line| line + 1 < symbol.line as usize);
        let qualified = &facts.texts[symbol.qualified];
        let version = Version {
            qualified: if is_file { MODULE_NAME } else { qualified }.to_owned(),
            signature: facts.texts[symbol.signature].to_owned(),
            is_exported: symbol.exported,
            // A syntax error anywhere keeps the whole file from loading.
            text: digest((own, is_file && facts.has_errors)),
            decorators: digest(Vec::from_iter(above.map(|line| lines[line]))),
        };
        (id(path, qualified, symbol.ordinal), version)
    };
    facts.symbols.iter().enumerate().map(entry).collect()
}

fn compare(file: &str, old: &Outline, new: &Outline) -> Vec<Change> {
    let change = |symbol: i64, version: &Version, kind| Change {
        symbol,
        qualified: version.qualified.clone(),
        file: file.to_owned(),
        kind,
        is_redecorated: old.get(&symbol).is_some_and(|then| then.decorators != version.decorators),
        former_signature: old.get(&symbol).map(|then| then.signature.clone()),
        was_exported: old.get(&symbol).is_some_and(|then| then.is_exported),
        added_imports: Vec::new(),
    };
    let removed = old.iter().filter(|(id, _)| !new.contains_key(id));
    let removed = removed.map(|(&id, then)| change(id, then, ChangeKind::Removed));
    let others = new.iter().filter_map(|(&id, now)| match old.get(&id) {
        None => Some(change(id, now, ChangeKind::Added)),
        Some(then) => now.differs_from(then).then(|| change(id, now, ChangeKind::Modified)),
    });
    removed.chain(others).collect()
}

impl Index {
    /// The rows of these relations, for the files of `snapshot` against those at the git ref `since`.
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn changes(&self, snapshot: &Snapshot, since: &str, cancel: &Cancel) -> Result<Block> {
        let config = Config::of(&self.root)?;
        let detector = Detector::new(&config)?;
        let exclusions = Exclusions::new(&self.root, &config)?;
        let manifest = Manifest::load(snapshot)?.unwrap_or_default();
        let is_listed = |path: &str| {
            let entry = Entry::find(&manifest.entries, path);
            entry.is_some_and(|entry| entry.content != Content::Inert)
        };
        // A file that is there but is not listed is hidden or ignored.
        let is_gone = |path: &str| {
            !self.root.path().join(path).exists()
                && detector.is_relevant(path::file_name(path))
                && !exclusions.has(path, false)
                && !self.root.holds_credentials(path)
        };
        let is_wanted = |path: &str| is_listed(path) || is_gone(path);
        let former = git::former(&self.root, since, &is_wanted, &lang::is_code)?;

        let cache = Cache::open(&self.facts_folder)?;
        let loader = Loader::new(&self.root, &detector, cache, Caching::Edit);
        on_workers(|| {
            let load = |path: &str, text: &str| {
                let entry = Entry::find(&manifest.entries, path);
                let seen = entry.map(|it| preprocess::load_version(&loader, snapshot, it, text));
                seen.transpose()?.flatten().map_or_else(|| loader.text(path, text), Ok)
            };
            let versions = former.par_iter().map(|(path, old)| {
                cancel.check()?;
                compare_file(&self.root, &load, path, old)
            });
            let mut past = Vec::new();
            let mut changes = Vec::new();
            for (file, own) in versions.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
                past.push(file);
                changes.extend(own);
            }
            let removed = changes.iter().filter(|change| change.kind == ChangeKind::Removed);
            let removed: FxHashSet<i64> = removed.map(|change| change.symbol).collect();
            if removed.is_empty() {
                return Ok(block(&changes, &[]));
            }
            cancel.check()?;
            let commit = Commit { loader: &loader, manifest: &manifest, former: &former, past };
            Ok(block(&changes, &commit.uses(snapshot, &removed)?))
        })
    }

    /// The same rows for a project that has no past.
    pub fn all_as_added(&self, snapshot: &Snapshot) -> Result<Block> {
        let added = |[id, qualified, file]: [Value; 3]| {
            let [qualified, file] = [qualified, file].map(|text| text.as_str().map(str::to_owned));
            Some(Change {
                symbol: id.as_i64()?,
                qualified: qualified?,
                file: file?,
                kind: ChangeKind::Added,
                is_redecorated: false,
                former_signature: None,
                was_exported: false,
                added_imports: Vec::new(),
            })
        };
        let symbols = snapshot.select("symbol", &[], ["id", "qualified", "file"])?;
        Ok(block(&symbols.into_iter().filter_map(added).collect::<Vec<_>>(), &[]))
    }
}

/// A file as it was, if that differs from what it is.
struct PastFile<'a> {
    path: &'a str,
    /// There is none if it did not exist.
    loaded: Option<Loaded>,
}

fn compare_file<'a>(
    root: &Root,
    load: &dyn Fn(&str, &str) -> Result<Loaded>,
    path: &'a str,
    old: &Option<String>,
) -> Result<Option<(PastFile<'a>, Vec<Change>)>> {
    let new = source::read(&root.path().join(path)).ok().map(|(text, _)| text);
    if new == *old {
        return Ok(None);
    }
    let load = |text: &Option<String>| -> Result<(Option<Loaded>, Outline)> {
        let Some(text) = text else { return Ok((None, Outline::new())) };
        let loaded = load(path, text)?;
        let outline = loaded.facts.as_ref().map(|facts| outline(path, facts, text));
        Ok((Some(loaded), outline.unwrap_or_default()))
    };
    let (loaded, old_outline) = load(old)?;
    let (current, new_outline) = load(&new)?;
    let mut changes = compare(path, &old_outline, &new_outline);
    if Language::of(path).is_some_and(|language| language.family == Family::Python)
        && let Some(module) = changes.iter_mut().find(|change| change.qualified == MODULE_NAME)
        && let Some((old, new)) = top_level(&loaded, old).zip(top_level(&current, &new))
    {
        module.added_imports = added_imports(&old, &new).unwrap_or_default();
    }
    Ok(Some((PastFile { path, loaded }, changes)))
}

fn top_level<'f>(loaded: &'f Option<Loaded>, text: &'f Option<String>) -> Option<TopLevel<'f>> {
    let facts = loaded.as_ref()?.facts.as_deref()?;
    let lines = (1..).zip(text.as_deref()?.lines().map(str::trim_end));
    let mut lines = Vec::from_iter(lines);
    for symbol in facts.symbols.iter().skip(1) {
        let own = symbol.start_line as usize - 1..(symbol.end_line as usize).min(lines.len());
        for (_, text) in lines.get_mut(own).into_iter().flatten() {
            *text = "";
        }
    }
    lines.retain(|(_, text)| !text.is_empty());
    Some(TopLevel { facts, lines })
}

/// The project as it was at a commit, told by how it differs from the index.
struct Commit<'a> {
    loader: &'a Loader<'a>,
    manifest: &'a Manifest,
    former: &'a Former,
    past: Vec<PastFile<'a>>,
}

impl Commit<'_> {
    /// The edges that led to `targets`, which are gone. Only the files whose edges were not what they
    /// are now can have had any, so only those are resolved.
    fn uses(&self, snapshot: &Snapshot, targets: &FxHashSet<i64>) -> Result<Vec<Use>> {
        let (entries, changed) = self.entries();
        let context = &self.manifest.context;
        let baseline = Baseline::of(&self.manifest.entries);
        let difference = Difference::new(&baseline, &entries, changed, &context.consulted);
        let facts = |file: &PastFile| file.loaded.as_ref()?.facts.clone();
        let at_hand = self.past.iter().filter_map(|file| Some((file.path, facts(file)?)));
        let tree = Tree::on_disk(self.loader, Some(snapshot), &entries, at_hand.collect())
            .at_commit(self.former);
        let files = tree.files(context);
        let changes = difference.changes(&files, self.loader)?;
        let uses = |ids: &Ids, file: FileId, edges: Edges| uses_in(ids, file, &edges, targets);
        match tree.resolve(&files, &changes, uses)? {
            Some(resolved) => Ok(resolved.results.into_iter().flatten().collect()),
            None => Err(Error::Store("the cached facts of a file are gone".to_owned())),
        }
    }

    /// The commit's entries, and how they differ from those of the index.
    fn entries(&self) -> (Vec<Entry>, Vec<FileChange>) {
        let present = self.manifest.entries.iter().map(|it| (it.path.as_str(), it.clone()));
        let mut entries: BTreeMap<&str, Entry> = present.collect();
        let mut changed = Vec::new();
        for PastFile { path, loaded } in &self.past {
            let content = loaded.as_ref().map_or(Content::Inert, |loaded| loaded.content);
            let entry =
                Entry { path: (*path).to_owned(), stamp: Stamp::Absent, target: None, content };
            let indexed = entries.insert(path, entry).map_or(Content::Inert, |it| it.content);
            changed.push(FileChange { path: (*path).to_owned(), old: indexed, new: content });
        }
        (entries.into_values().collect(), changed)
    }
}

/// The calls, references and imports of one file that lead to `targets`.
fn uses_in(ids: &Ids, file: FileId, edges: &Edges, targets: &FxHashSet<i64>) -> Vec<Use> {
    let facts = &ids.program[file].facts;
    let mut uses = Vec::new();
    let mut add = |source, target: Option<SymbolRef>, line, name: &str, kind| {
        if let Some(target) = target.map(|it| ids.of(it)).filter(|it| targets.contains(it)) {
            let file = ids.program.path(file).to_owned();
            uses.push(Use { source: ids.of(source), target, file, line, name: name.into(), kind });
        }
    };
    for callee in edges.callees.iter().filter(|callee| callee.certainty.is_stated()) {
        let site = &facts.sites[callee.site];
        add(callee.origin.symbol, callee.symbol, site.line, &facts.names[site.name], "call");
    }
    for used in &edges.references {
        add(
            used.origin.symbol,
            used.target,
            used.line,
            &facts.names[used.name],
            used.usage.as_str(),
        );
    }
    let module = |file: FileId| file.at(SymbolIndex::FILE);
    for resolved in &edges.imports {
        let import = &facts[resolved.id];
        add(module(file), resolved.file.map(module), import.line, import.shown(facts).0, "import");
    }
    uses
}

fn block(changes: &[Change], uses: &[Use]) -> Block {
    let mut block = BlockBuilder::default();
    for row in changes {
        push!(block, schema::relation("changed"), {
            symbol: row.symbol,
            qualified: &*row.qualified,
            file: &*row.file,
            change: row.kind.as_str(),
            is_redecorated: row.is_redecorated,
            former_signature: row.former_signature.as_deref(),
            was_exported: row.was_exported,
        });
        for (module, name) in &row.added_imports {
            push!(block, schema::relation("added_import"), {
                file: &*row.file,
                module: &**module,
                name: name.as_deref(),
            });
        }
    }
    for row in uses {
        push!(block, schema::relation("former_use"), {
            source: row.source,
            target: row.target,
            file: &*row.file,
            line: row.line,
            name: &*row.name,
            kind: row.kind,
        });
    }
    // No file has this path.
    block.finish("/")
}
