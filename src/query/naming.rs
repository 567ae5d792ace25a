//! The symbols that a name means: `filter`, `QuerySet.filter`, `query.py:QuerySet.filter`,
//! `query.py:1487`, a file's path, or an id. A class's name may stand before a member that it inherits.

use std::collections::{BTreeMap, BTreeSet};

use super::inheritance::search_order;
use crate::error::{Error, Result, near_matches};
use crate::index::MODULE_NAME;
use crate::source::path;
use crate::store::{Cell, Snapshot};

/// How many of the other files that define a name an error lists.
const MAX_ELSEWHERE: usize = 5;

/// One definition that a name means.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Named {
    pub file: String,
    pub line: i64,
    pub qualified: String,
    pub id: i64,
    pub start_line: i64,
    pub end_line: i64,
    parent: Option<i64>,
}

impl Named {
    pub fn label(&self) -> String {
        format!("{}:{}", self.file, self.qualified)
    }
}

/// The bare name at the end of any spelling of one.
pub fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

pub fn by_id(snapshot: &Snapshot, id: i64) -> Result<Option<Named>> {
    Ok(symbols(snapshot, "id", id.into())?.pop())
}

/// For each line of a file, the id of the innermost definition around it that is no variable.
pub fn owners(snapshot: &Snapshot, file: &str) -> Result<Vec<i64>> {
    let mut owners = Vec::new();
    let columns = ["id", "kind", "start_line", "end_line"];
    snapshot.scan("symbol", &[("file", file.into())], columns, |[id, kind, start, end]| {
        let lines = start.number() as usize - 1..end.number() as usize;
        owners.resize(owners.len().max(lines.end), id.number());
        if !matches!(kind.text(), "field" | "variable")
            && let Some(owners) = owners.get_mut(lines)
        {
            owners.fill(id.number());
        }
    })?;
    Ok(owners)
}

/// Whether it is empty, or the path of some file starts with it.
pub fn is_prefix(snapshot: &Snapshot, prefix: &str) -> Result<bool> {
    if prefix.is_empty() {
        return Ok(true);
    }
    let mut is_found = false;
    snapshot.scan("file", &[], ["path"], |[path]| is_found |= path.text().starts_with(prefix))?;
    Ok(is_found)
}

/// Whether `whole` is `tail`, or ends with `separator` and `tail`.
fn ends_with(whole: &str, separator: char, tail: &str) -> bool {
    let head = whole.strip_suffix(tail);
    head.is_some_and(|head| head.is_empty() || head.ends_with(separator))
}

fn symbols(snapshot: &Snapshot, column: &str, value: Cell) -> Result<Vec<Named>> {
    let mut found = Vec::new();
    let wanted = ["file", "qualified", "parent", "id", "line", "start_line", "end_line"];
    snapshot.scan("symbol", &[(column, value)], wanted, |row| {
        let [file, qualified, parent, id, line, start_line, end_line] = row;
        found.push(Named {
            file: file.text().to_owned(),
            line: line.number(),
            qualified: qualified.text().to_owned(),
            id: id.number(),
            start_line: start_line.number(),
            end_line: end_line.number(),
            parent: parent.as_number(),
        });
    })?;
    Ok(found)
}

/// The file at `path`, or else the files whose paths end with it.
fn files(snapshot: &Snapshot, path: &str) -> Result<Vec<String>> {
    let path = path.replace('\\', "/");
    let path = path.trim_start_matches("./");
    let mut found = snapshot.texts("file", &[("path", path.into())], "path")?;
    if found.is_empty() && !path.is_empty() {
        found = snapshot.texts("file", &[], "path")?;
        found.retain(|known| ends_with(known, '/', path));
    }
    Ok(found)
}

/// A dot in a heading or a selector is no separator, so each tail is tried as the name.
fn by_name(snapshot: &Snapshot, name: &str) -> Result<Vec<Named>> {
    let dotted = name.replace("::", ".");
    let mut found = symbols(snapshot, "name", name.into())?;
    for (dot, _) in dotted.match_indices('.') {
        let namesakes = symbols(snapshot, "name", dotted[dot + 1..].into())?.into_iter();
        found.extend(namesakes.filter(|symbol| ends_with(&symbol.qualified, '.', &dotted)));
    }
    Ok(found)
}

/// How a name or a line number picks a symbol of one file, the best way first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    QualifiedName,
    OnLine,
    AroundLine { is_module: bool, lines: i64 },
    EndOfName,
}

impl Match {
    fn of(symbol: &Named, dotted: &str) -> Option<Self> {
        let is_module = symbol.qualified == MODULE_NAME;
        match dotted.parse::<i64>() {
            _ if symbol.qualified == dotted => Some(Self::QualifiedName),
            Ok(line) if line == symbol.line && !is_module => Some(Self::OnLine),
            Ok(line) if (symbol.start_line..=symbol.end_line).contains(&line) => {
                Some(Self::AroundLine { is_module, lines: symbol.end_line - symbol.start_line })
            }
            _ => ends_with(&symbol.qualified, '.', dotted).then_some(Self::EndOfName),
        }
    }
}

/// The symbols of one file that `name` matches best.
fn in_file(snapshot: &Snapshot, file: &str, name: &str) -> Result<Vec<Named>> {
    let mut all = symbols(snapshot, "file", file.into())?;
    let dotted = name.replace("::", ".");
    let best = all.iter().filter_map(|symbol| Match::of(symbol, &dotted)).min();
    all.retain(|symbol| best.is_some() && Match::of(symbol, &dotted) == best);
    Ok(all)
}

/// Every definition that `name` means, in the order of files and lines.
pub fn find(snapshot: &Snapshot, name: &str) -> Result<Vec<Named>> {
    let name = name.trim();
    let mut found = declared(snapshot, name)?;
    found.extend(inherited(snapshot, name)?);
    Ok(found.into_iter().collect())
}

/// What `Class.member` means for each such class that does not declare the member itself.
fn inherited(snapshot: &Snapshot, name: &str) -> Result<Vec<Named>> {
    let dotted = name.replace("::", ".");
    // The last dot of `query.py:filter` is that of the path.
    let Some((owner, member)) = dotted.rsplit_once('.').filter(|(_, it)| !it.contains(':')) else {
        return Ok(Vec::new());
    };
    let mut namesakes = symbols(snapshot, "name", member.into())?;
    if namesakes.is_empty() {
        namesakes = in_any_case(snapshot, member)?;
    }
    let mut found = Vec::new();
    if namesakes.is_empty() {
        return Ok(found);
    }
    for class in declared(snapshot, owner)? {
        // The branches of an `if` may define a class twice, and `label` spells both members so.
        let own = format!("{}.{member}", class.qualified);
        if namesakes.iter().any(|named| named.file == class.file && named.qualified == own) {
            continue;
        }
        for ancestor in search_order(snapshot, class.id, &class.file)? {
            let members = namesakes.iter().filter(|named| named.parent == Some(ancestor));
            let before = found.len();
            found.extend(members.cloned());
            if found.len() > before {
                break;
            }
        }
    }
    Ok(found)
}

/// The definitions that are themselves spelled as `name`.
fn declared(snapshot: &Snapshot, name: &str) -> Result<BTreeSet<Named>> {
    let mut found = BTreeSet::from_iter(by_name(snapshot, name)?);
    let splits = name.match_indices(':').map(|(at, _)| (&name[..at], &name[at + 1..]));
    for (path, name) in splits.chain([(name, MODULE_NAME)]) {
        if found.is_empty() {
            for file in files(snapshot, path)? {
                found.extend(in_file(snapshot, &file, name.trim_start_matches(':'))?);
            }
        }
    }
    if let Some(id) = name.parse::<i64>().ok().filter(|_| found.is_empty()) {
        found.extend(symbols(snapshot, "id", id.into())?);
    }
    if found.is_empty() {
        found.extend(in_any_case(snapshot, name)?);
    }
    if found.is_empty() {
        found.extend(in_module(snapshot, name)?);
    }
    Ok(found)
}

/// `shop.cart.total`, or Go's `urllib.RootURL`: the end of a module's or a folder's path, and a name in it.
fn in_module(snapshot: &Snapshot, whole: &str) -> Result<Vec<Named>> {
    let dotted = whole.replace("::", ".");
    let mut found = Vec::new();
    for (dot, _) in dotted.match_indices('.') {
        let module = dotted[..dot].replace('.', "/");
        let name = &dotted[dot + 1..];
        let is_there = |symbol: &Named| {
            let file = &symbol.file;
            let home =
                if file.ends_with(".go") { path::folder(file) } else { path::module_path(file) };
            symbol.qualified == name && ends_with(home, '/', &module)
        };
        found.extend(by_name(snapshot, name)?.into_iter().filter(is_there));
    }
    Ok(found)
}

/// Fortran does not tell letter cases apart.
fn in_any_case(snapshot: &Snapshot, whole: &str) -> Result<Vec<Named>> {
    let dotted = whole.replace("::", ".");
    let (path, name) = dotted.rsplit_once(':').unwrap_or(("", &dotted));
    // A line's number has no letter case, and to find the Fortran files takes a look at every file.
    if name.parse::<u32>().is_ok() {
        return Ok(Vec::new());
    }
    let name = name.to_lowercase();
    let mut found = Vec::new();
    for file in snapshot.texts("file", &[("language", "fortran".into())], "path")? {
        if path.is_empty() || ends_with(&file, '/', path) {
            found.extend(symbols(snapshot, "file", file.as_str().into())?);
        }
    }
    found.retain(|symbol| ends_with(&symbol.qualified.to_lowercase(), '.', &name));
    Ok(found)
}

/// Like [`find`], but also takes several names with commas between them, and each must be known.
pub fn require(snapshot: &Snapshot, names: &str) -> Result<Vec<Named>> {
    let mut found = find(snapshot, names)?;
    if !found.is_empty() {
        return Ok(found);
    }
    for name in names.split(',').map(str::trim) {
        match &find(snapshot, name)?[..] {
            [] => return Err(unknown(snapshot, name)?),
            named => found.extend_from_slice(named),
        }
    }
    let mut seen = BTreeSet::new();
    found.retain(|named| seen.insert(named.id));
    Ok(found)
}

/// A short text for which [`require`] gives these symbols.
pub fn spelled(snapshot: &Snapshot, ids: &[i64]) -> Result<String> {
    let mut by_name: BTreeMap<String, BTreeSet<Named>> = BTreeMap::new();
    for &id in ids {
        if let Some(named) = by_id(snapshot, id)? {
            by_name.entry(last_part(&named.qualified).to_owned()).or_default().insert(named);
        }
    }
    let mut words = BTreeSet::new();
    for (name, namesakes) in &by_name {
        let means_these = |word: &str| {
            let found = find(snapshot, word)?;
            Ok::<_, Error>(!found.is_empty() && found.iter().all(|named| namesakes.contains(named)))
        };
        if means_these(name)? {
            words.insert(name.clone());
            continue;
        }
        for named in namesakes {
            let is_enough = means_these(&named.qualified)?;
            words.insert(if is_enough { named.qualified.clone() } else { named.label() });
        }
    }
    Ok(Vec::from_iter(words).join(","))
}

/// The error for a name that means nothing.
pub fn unknown(snapshot: &Snapshot, whole: &str) -> Result<Error> {
    let dotted = whole.replace("::", ".");
    let (path, name) = dotted.rsplit_once(':').unwrap_or(("", &dotted));
    let last = name.rsplit('.').next().unwrap_or(name);
    let elsewhere = BTreeSet::from_iter(symbols(snapshot, "name", last.into())?);
    let help = if !elsewhere.is_empty() {
        let mut labels = Vec::from_iter(elsewhere.iter().map(Named::label));
        labels.sort_by_key(|label| distance_to_end(&dotted, label));
        labels.truncate(MAX_ELSEWHERE);
        format!("did you mean {}?", labels.join(", "))
    } else if !path.is_empty() && files(snapshot, path)?.is_empty() {
        format!("no file in the index ends with `{path}`")
    } else {
        let names = snapshot.texts("symbol", &[], "name")?;
        match &near_matches(last, names.iter().map(String::as_str))[..] {
            [] => "no symbol has a name like it".to_owned(),
            near => format!("did you mean {}?", near.join(", ")),
        }
    };
    Ok(Error::Argument(format!("no symbol is named `{whole}`\nhelp: {help}")))
}

/// The edit distance from `name` to the end of `label` that is as long.
fn distance_to_end(name: &str, label: &str) -> usize {
    let start = label.ceil_char_boundary(label.len().saturating_sub(name.len()));
    strsim::osa_distance(name, &label[start..])
}
