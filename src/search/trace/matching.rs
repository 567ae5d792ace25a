//! Finds the symbol that a frame stands in, though the trace is of another machine or version.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Frame, Traces};
use crate::error::Result;
use crate::search::index::Role;
use crate::source::path;
use crate::store::{Cell, Snapshot};

/// What follows one of these in a path belongs to an installed package.
const PACKAGE_FOLDERS: [&str; 7] = [
    "site-packages/",
    "dist-packages/",
    "node_modules/",
    "/gems/",
    "/registry/src/",
    "/pkg/mod/",
    "vendor/",
];
/// A path with one of these, outside such a package, belongs to a language.
const RUNTIME_FOLDERS: [&str; 7] = [
    "/lib/python",
    "/Lib/",
    "/rustc/",
    "/go/src/runtime/",
    "/usr/local/go/",
    "/lib/ruby/",
    "node:",
];
const RUNTIME_NAMESPACES: [&str; 9] =
    ["java.", "javax.", "jdk.", "kotlin.", "System.", "Microsoft.", "std::", "core::", "alloc::"];
/// Files that may have been compiled from one of another extension.
const COMPILED: [&str; 3] = ["js", "mjs", "cjs"];
const TOP_LEVEL: [&str; 3] = ["<module>", "<main>", "<top (required)>"];

/// A frame of the project.
#[derive(Debug, Clone, PartialEq)]
pub struct Located {
    pub id: i64,
    pub file: String,
    pub qualified: String,
    pub lines: RangeInclusive<u32>,
    /// As the trace has it, which may be outside the symbol by now.
    pub line: Option<u32>,
    /// The source that the trace quotes.
    pub source: Option<String>,
    /// The frame has no name that its file defines.
    is_by_line: bool,
}

/// The project's frames of each trace that has some, the innermost first.
pub fn locate(traces: &Traces, snapshot: &Snapshot) -> Result<Vec<Vec<Located>>> {
    let mut located: Vec<Vec<Located>> = Vec::new();
    if traces.is_empty() {
        return Ok(located);
    }
    let mut matcher = Matcher::new(snapshot)?;
    for trace in traces {
        let mut frames = Vec::new();
        for frame in trace {
            frames.extend(matcher.locate(frame)?);
        }
        drop_misplaced(&mut frames);
        // A panic gives its place twice.
        frames.dedup_by(|a, b| a.id == b.id && a.line == b.line);
        let is_known = |frame: &Located| located.iter().any(|known| known.contains(frame));
        if !frames.iter().all(is_known) {
            located.push(frames);
        }
    }
    Ok(located)
}

/// A line alone tells nothing in a file whose named frames show that its lines have moved.
fn drop_misplaced(frames: &mut Vec<Located>) {
    let has_moved = |frame: &&Located| {
        !frame.is_by_line && frame.line.is_some_and(|line| !frame.lines.contains(&line))
    };
    let moved = FxHashSet::from_iter(frames.iter().filter(has_moved).map(|it| it.file.clone()));
    frames.retain(|frame| !(frame.is_by_line && moved.contains(&frame.file)));
}

#[derive(Clone)]
struct Symbol {
    id: i64,
    file: String,
    name: String,
    qualified: String,
    role: Role,
    lines: RangeInclusive<u32>,
}

impl Symbol {
    fn all(snapshot: &Snapshot, column: &str, value: Cell) -> Result<Vec<Self>> {
        let mut symbols = Vec::new();
        let columns = ["id", "file", "name", "qualified", "kind", "start_line", "end_line"];
        snapshot.scan("symbol", &[(column, value)], columns, |row| {
            let [id, file, name, qualified, kind, start, end] = row;
            symbols.push(Self {
                id: id.number(),
                file: file.text().to_owned(),
                name: name.text().trim_end_matches(['?', '!', '=']).to_owned(),
                qualified: qualified.text().to_owned(),
                role: Role::of(kind.text()),
                lines: start.number() as u32..=end.number() as u32,
            });
        })?;
        Ok(symbols)
    }

    fn holds(&self, frame: &Frame) -> bool {
        frame.line.is_some_and(|line| self.lines.contains(&line))
    }

    /// Whether its class, or else its file, is among the names before its own.
    fn is_qualified_by(&self, names: &[&str]) -> bool {
        let owner = self.qualified.rsplit('.').nth(1).unwrap_or(path::stem(&self.file));
        names.iter().rev().skip(1).any(|name| name.eq_ignore_ascii_case(owner))
    }

    fn at(&self, frame: &Frame) -> Located {
        Located {
            id: self.id,
            file: self.file.clone(),
            qualified: self.qualified.clone(),
            lines: self.lines.clone(),
            line: frame.line,
            source: frame.source.clone(),
            is_by_line: false,
        }
    }
}

/// How the path of a frame ends like that of a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Overlap {
    parts: usize,
    /// One of the two is all within the other.
    is_whole: bool,
}

impl Overlap {
    fn of(written: &str, file: &str) -> Self {
        let folders =
            |path| path::folder(path).rsplit('/').filter(|it| !matches!(*it, "" | "." | ".."));
        let shared = folders(written).zip(folders(file)).take_while(|(a, b)| a == b).count();
        let shorter = folders(written).count().min(folders(file).count());
        let is_compiled = path::extension(written) != path::extension(file);
        Self { parts: shared + 1, is_whole: shared == shorter && !is_compiled }
    }
}

struct Matcher<'s> {
    snapshot: &'s Snapshot,
    by_stem: FxHashMap<String, Vec<String>>,
    symbols: FxHashMap<String, Vec<Symbol>>,
}

impl<'s> Matcher<'s> {
    fn new(snapshot: &'s Snapshot) -> Result<Self> {
        let mut files = snapshot.texts("file", &[], "path")?;
        files.sort();
        let mut by_stem: FxHashMap<String, Vec<String>> = FxHashMap::default();
        for file in files {
            by_stem.entry(path::stem(&file).to_owned()).or_default().push(file);
        }
        Ok(Self { snapshot, by_stem, symbols: FxHashMap::default() })
    }

    fn locate(&mut self, frame: &Frame) -> Result<Option<Located>> {
        let function = frame.function.as_deref().unwrap_or_default();
        let function = without_signature(function);
        let names = names(&function);
        let is_runtimes = RUNTIME_NAMESPACES.iter().any(|it| function.starts_with(it));
        let Some(written) = &frame.path else {
            return if is_runtimes { Ok(None) } else { self.by_name(frame, &names) };
        };
        let package = package_of(written);
        let mut files = self.files_like(written);
        // A project may have a namespace `core` or a folder `Lib` of its own.
        let own = files.first().filter(|(overlap, _)| overlap.is_whole && overlap.parts > 1);
        let is_in_runtime = |folder: &&str| {
            written.contains(folder) && own.is_none_or(|(_, it)| !format!("/{it}").contains(folder))
        };
        let is_in_runtime = package.is_none() && RUNTIME_FOLDERS.iter().any(is_in_runtime);
        if is_in_runtime || (is_runtimes && own.is_none()) {
            return Ok(None);
        }
        // The project may be what is installed, but other packages have files of the same names.
        if let Some(package) = package {
            files.retain(|(overlap, file)| {
                overlap.parts > 2 || (overlap.parts > 1 && overlap.is_whole) || is_in(package, file)
            });
        }
        if let Some(found) = self.in_files(frame, &names, &files)? {
            let is_of_other_package = package.is_some_and(|it| !is_in(it, &found.file));
            return Ok((!(found.is_by_line && is_of_other_package)).then_some(found));
        }
        // A bundle has the code of many files, at other lines.
        if package.is_none() && COMPILED.contains(&path::extension(written)) {
            return self.by_name(&Frame { line: None, ..frame.clone() }, &names);
        }
        Ok(None)
    }

    /// The likeliest first.
    fn files_like(&self, written: &str) -> Vec<(Overlap, String)> {
        let extension = path::extension(written);
        let may_be_it = |file: &&String| {
            let own = path::extension(file);
            own == extension || (COMPILED.contains(&extension) && own.contains("ts"))
        };
        let files = self.by_stem.get(path::stem(written)).into_iter().flatten().filter(may_be_it);
        let mut files = Vec::from_iter(files.map(|it| (Overlap::of(written, it), it.clone())));
        files.sort_by_key(|(overlap, file)| (Reverse(*overlap), path::is_test(file)));
        files
    }

    fn in_files(
        &mut self,
        frame: &Frame,
        names: &[&str],
        files: &[(Overlap, String)],
    ) -> Result<Option<Located>> {
        let Some(&(best, _)) = files.first() else { return Ok(None) };
        let closest = &files[..files.partition_point(|(overlap, _)| *overlap == best)];
        for (_, file) in closest {
            if !self.symbols.contains_key(file) {
                let symbols = Symbol::all(self.snapshot, "file", file.as_str().into())?;
                self.symbols.insert(file.clone(), symbols);
            }
        }
        let by_name =
            closest.iter().filter_map(|(_, file)| named(&self.symbols[file], frame, names));
        let likeliest =
            by_name.min_by_key(|it| Reverse((it.is_qualified_by(names), it.holds(frame))));
        if let Some(symbol) = likeliest {
            let is_sure = best.is_whole
                || best.parts > 1
                || (names.len() > 1 && symbol.is_qualified_by(names))
                || Symbol::all(self.snapshot, "name", symbol.name.as_str().into())?.len() == 1;
            return Ok(is_sure.then(|| symbol.at(frame)));
        }
        // With only a line to go by, the file must be beyond doubt.
        let [(Overlap { is_whole: true, .. }, file)] = closest else { return Ok(None) };
        let symbols = &self.symbols[file];
        let is_top_level = frame.function.as_deref().is_some_and(|it| TOP_LEVEL.contains(&it));
        let around = symbols.iter().filter(|it| it.role != Role::Value && it.holds(frame));
        let innermost = around
            .min_by_key(|it| (Reverse(it.lines.start()), it.lines.end(), it.role == Role::Module));
        let module = || symbols.iter().find(|it| it.role == Role::Module);
        let symbol = innermost.filter(|_| !is_top_level).or_else(module);
        Ok(symbol.map(|symbol| Located { is_by_line: !is_top_level, ..symbol.at(frame) }))
    }

    /// Without a file, a function must be named with its class or module, and be the only such.
    fn by_name(&self, frame: &Frame, names: &[&str]) -> Result<Option<Located>> {
        for end in (2..=names.len()).rev().take(3) {
            let mut found = Symbol::all(self.snapshot, "name", names[end - 1].into())?;
            found.retain(|it| it.role == Role::Function && it.is_qualified_by(&names[..end]));
            if let Some(first) = found.first() {
                let is_alone = found.iter().all(|other| other.file == first.file);
                return Ok(is_alone.then(|| first.at(frame)));
            }
        }
        Ok(None)
    }
}

/// The rest of a path, from the name of the installed package that it lies in.
fn package_of(written: &str) -> Option<&str> {
    let ends = PACKAGE_FOLDERS.iter().filter_map(|it| Some(written.rfind(it)? + it.len()));
    Some(&written[ends.max()?..])
}

/// Whether a file may be that at `installed`, which is a path within a folder of packages.
fn is_in(installed: &str, file: &str) -> bool {
    let name = installed.split(['/', '@']).find(|part| !part.is_empty()).unwrap_or_default();
    let name = name.trim_end_matches(|it: char| it.is_ascii_digit() || matches!(it, '.' | '-'));
    file.split('/').any(|part| part == name)
}

/// The symbol of a file that a frame names. Runtimes add their own words to a name, as in
/// `lambda$save$0` and `Save.func1`, so it is the last of `names` that the file defines.
fn named<'a>(symbols: &'a [Symbol], frame: &Frame, names: &[&str]) -> Option<&'a Symbol> {
    (1..=names.len()).rev().find_map(|end| {
        let name = names[end - 1];
        let is_last = end == names.len();
        let namesakes = symbols.iter().filter(|it| {
            it.name.eq_ignore_ascii_case(name) && (is_last || it.role == Role::Function)
        });
        namesakes.min_by_key(|it| {
            let distance = frame.line.map(|line| line.abs_diff(*it.lines.start()));
            let is_function = it.role == Role::Function;
            let fit =
                (is_function, it.name == name, it.is_qualified_by(&names[..end]), it.holds(frame));
            (Reverse(fit), distance)
        })
    })
}

/// Without parameters, the arguments of a template, and the marks that Fortran compilers add.
fn without_signature(function: &str) -> String {
    let function = function.replace("(anonymous namespace)", "");
    let function = match function.split_once("_MOD_").or(function.split_once("_mp_")) {
        Some((module, name)) => {
            format!("{}.{}", module.trim_matches('_'), name.trim_end_matches('_'))
        }
        None => function,
    };
    let mut kept = String::new();
    let mut depth = 0_u32;
    for character in function.chars() {
        let follows_name = kept.ends_with(|it: char| it.is_alphanumeric() || it == '_');
        match character {
            '(' | '<' | '[' if depth > 0 || follows_name => depth += 1,
            ')' | '>' | ']' if depth > 0 => depth -= 1,
            _ if depth == 0 => kept.push(character),
            _ => {}
        }
    }
    kept
}

fn names(function: &str) -> Vec<&str> {
    if TOP_LEVEL.contains(&function) {
        return Vec::new();
    }
    crate::search::words::identifiers(function).collect()
}
