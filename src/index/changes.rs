//! The relations `changed` and `former_use`, which are computed for the query that names them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::load::{Loaded, Loader};
use super::manifest::{Content, Manifest};
use super::manifests::ManifestReader;
use super::rows::{Ids, MODULE_NAME, id, push};
use super::{Index, links, on_workers};
use crate::error::Result;
use crate::extract::facts::{Kind, Symbol, SymbolIndex};
use crate::lang::Detector;
use crate::resolve::{FileId, Program, Source, SymbolRef, digest};
use crate::source::config::Config;
use crate::source::{self, Exclusions, git, path};
use crate::store::{Block, BlockBuilder, Cache, Cell, Snapshot, Value, schema};

pub const RELATIONS: [&str; 2] = ["changed", "former_use"];

struct Change {
    symbol: i64,
    qualified: String,
    file: String,
    change: &'static str,
    is_redecorated: bool,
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
#[derive(PartialEq)]
struct Version {
    qualified: String,
    /// A digest of the lines that are its own.
    text: u64,
    /// A digest of its lines before that of its name.
    decorators: u64,
}

/// The symbols of a file, by id.
type Outline = BTreeMap<i64, Version>;

/// A line belongs to the innermost definition around it, so that editing a method does not change
/// its class. An assignment in a function is the function's, even if it declares a field.
fn outline(Source { path, facts, .. }: Source, text: &str) -> Outline {
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    let range = |symbol: &Symbol| {
        (symbol.start_line as usize - 1).min(lines.len())
            ..(symbol.end_line as usize).min(lines.len())
    };
    let kind = |position: usize| -> Kind { facts[facts.symbols[position].def].kind };
    let mut owners = vec![0; lines.len()];
    for (position, symbol) in facts.symbols.iter().enumerate() {
        for owner in owners.get_mut(range(symbol)).into_iter().flatten() {
            if !kind(position).is_variable() || !kind(*owner).is_callable() {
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
            // A syntax error anywhere keeps the whole file from loading.
            text: digest((own, is_file && facts.has_errors)),
            decorators: digest(Vec::from_iter(above.map(|line| lines[line]))),
        };
        (id(path, qualified, symbol.ordinal), version)
    };
    facts.symbols.iter().enumerate().map(entry).collect()
}

fn compare(file: &str, old: &Outline, new: &Outline) -> Vec<Change> {
    let change = |symbol: i64, version: &Version, change| Change {
        symbol,
        qualified: version.qualified.clone(),
        file: file.to_owned(),
        change,
        is_redecorated: old.get(&symbol).is_some_and(|then| then.decorators != version.decorators),
    };
    let removed = old.iter().filter(|(id, _)| !new.contains_key(id));
    let removed = removed.map(|(&id, then)| change(id, then, "removed"));
    let others = new.iter().filter_map(|(&id, now)| match old.get(&id) {
        None => Some(change(id, now, "added")),
        Some(then) => (then != now).then(|| change(id, now, "modified")),
    });
    removed.chain(others).collect()
}

impl Index {
    /// The rows of both relations, for the files of `snapshot` against those at the git ref `since`.
    pub fn changes(&self, snapshot: &Snapshot, since: &str) -> Result<Block> {
        let config = Config::of(&self.root)?;
        let detector = Detector::new(&config)?;
        let exclusions = Exclusions::new(&self.root, &config)?;
        let entries = snapshot
            .manifest(Manifest::decode)?
            .map(|manifest| manifest.entries)
            .unwrap_or_default();
        let sources = entries.iter().filter(|entry| entry.content != Content::Inert);
        let listed: FxHashSet<&str> = sources.map(|entry| &*entry.path).collect();
        // A file that is there but is not listed is hidden or ignored.
        let is_gone = |path: &str| {
            !self.root.path().join(path).exists()
                && detector.is_relevant(path::file_name(path))
                && !exclusions.has(path, false)
                && !source::is_credential(path)
        };
        let former =
            git::former(&self.root, since, &|path| listed.contains(path) || is_gone(path))?;

        let cache = Cache::open(&self.facts_folder)?;
        let loader = Loader::new(&self.root, &detector, cache, true, None);
        let versions = |(path, old): (&String, &Option<String>)| {
            let new = source::read(&self.root.path().join(path)).ok().map(|(text, _)| text);
            if new == *old {
                return Ok((None, Vec::new()));
            }
            let load = |text: &Option<String>| -> Result<_> {
                let file = text.as_ref().map(|text| loader.text(path, text)).transpose()?;
                let source = file.as_ref().and_then(Loaded::source).zip(text.as_ref());
                let outline = source.map(|((source, _), text)| outline(source, text));
                Ok((outline.unwrap_or_default(), file))
            };
            let ((old, old_file), (new, _)) = (load(old)?, load(&new)?);
            Ok((Some((path.clone(), old_file)), compare(path, &old, &new)))
        };
        let (changes, uses) = on_workers(|| {
            let (olds, changes): (Vec<_>, Vec<_>) =
                former.par_iter().map(versions).collect::<Result<Vec<_>>>()?.into_iter().unzip();
            let changes: Vec<Change> = changes.into_iter().flatten().collect();
            let removed: FxHashSet<i64> =
                changes.iter().filter(|c| c.change == "removed").map(|c| c.symbol).collect();
            if removed.is_empty() {
                return Ok((changes, Vec::new()));
            }
            let mut files: BTreeMap<_, _> = entries
                .iter()
                .map(|entry| (entry.path.clone(), Some(Loaded::listed(entry.clone()))))
                .collect();
            files.extend(olds.into_iter().flatten());
            let mut files: Vec<Loaded> = files.into_values().flatten().collect();
            loader.complete(&mut files, &|_, _| {})?;
            Ok((changes, self.uses(&files, &loader.preludes(&files)?, &removed)?))
        })?;
        Ok(block(&changes, &uses))
    }

    /// The same rows for a project that has no past.
    pub fn all_as_added(&self, snapshot: &Snapshot) -> Result<Block> {
        let added = |[id, qualified, file]: [Value; 3]| {
            let [qualified, file] = [qualified, file].map(|text| text.as_str().map(str::to_owned));
            Some(Change {
                symbol: id.as_i64()?,
                qualified: qualified?,
                file: file?,
                change: "added",
                is_redecorated: false,
            })
        };
        let symbols = snapshot.select("symbol", &[], ["id", "qualified", "file"])?;
        Ok(block(&symbols.into_iter().filter_map(added).collect::<Vec<_>>(), &[]))
    }

    /// Resolves the project as it was, and keeps the edges that lead to `targets`.
    fn uses(
        &self,
        files: &[Loaded],
        preludes: &[Loaded],
        targets: &FxHashSet<i64>,
    ) -> Result<Vec<Use>> {
        let [sources, preludes] = [files, preludes].map(Loaded::sources);
        let layout = ManifestReader::new(&self.root, files).layout(&sources);
        let program = Program::new(&sources, &preludes, layout)?;
        let ids = Ids::new(&sources, links::originals(files, &sources));
        let of_source = |(file, &Source { path, facts, .. }): (usize, &Source)| {
            let edges = program.edges(FileId(file as u32));
            let calls =
                edges.callees.iter().filter(|callee| callee.certainty.is_stated()).map(|callee| {
                    let site = &facts.sites[callee.site];
                    (
                        callee.origin.symbol,
                        callee.symbol,
                        site.line,
                        &facts.names[site.name],
                        "call",
                    )
                });
            let references = edges.references.iter().map(|r| {
                (r.origin.symbol, r.target, r.line, &facts.names[r.name], r.usage.as_str())
            });
            let whole = |file: FileId| file.at(SymbolIndex::FILE);
            let imports = edges.imports.iter().map(|resolved| {
                let import = &facts[resolved.id];
                (
                    whole(FileId(file as u32)),
                    resolved.file.map(whole),
                    import.line,
                    import.shown(facts).0,
                    "import",
                )
            });
            let kept = calls.chain(references).chain(imports).filter_map(
                |(source, target, line, name, kind): (_, Option<SymbolRef>, _, _, _)| {
                    let target = Some(ids.of(target?)).filter(|target| targets.contains(target))?;
                    Some(Use {
                        source: ids.of(source),
                        target,
                        file: path.to_owned(),
                        line,
                        name: str::to_owned(name),
                        kind,
                    })
                },
            );
            kept.collect::<Vec<_>>()
        };
        Ok(sources.par_iter().enumerate().flat_map_iter(of_source).collect())
    }
}

fn block(changes: &[Change], uses: &[Use]) -> Block {
    let mut block = BlockBuilder::default();
    for row in changes {
        push!(block, schema::relation("changed"), {
            symbol: row.symbol,
            qualified: &*row.qualified,
            file: &*row.file,
            change: row.change,
            is_redecorated: row.is_redecorated,
        });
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
