//! The tools that show one file.

use std::collections::BTreeMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use super::outline::{ClassInfo, FunctionInfo, ImportInfo, SemanticAnalysis};
use super::paging::Paging;
use crate::agent::call::language_of;
use crate::agent::{Call, Reply, Run};
use crate::error::Result;
use crate::lang::Language;
use crate::source::{self, Opened, Place, path};

/// Of functions, and of classes.
const PER_PAGE: usize = 50;
/// How many of anything a short list has.
const SHORT: usize = 10;
const UNPARSED_LINES: usize = 50;
const LINE_WIDTH: usize = 100;
const MAX_PARAMETER_BYTES: usize = 80;
const NOT_PARSED: &str = "NOTE: nothing was parsed, as this is not a language that codalog reads.";

struct Source {
    place: Place,
    text: String,
    hash: String,
    analysis: Option<SemanticAnalysis>,
}

impl Source {
    fn read(call: &Call, path: &str) -> Result<Self> {
        let Opened { place, text, hash, .. } = call.read(path)?;
        let language = language_of(&place, &text)?;
        let analysis = language.map(|language| SemanticAnalysis::of(language, &text, None));
        let mut analysis = analysis.transpose()?.map(|(analysis, _)| analysis);
        for import in analysis.iter_mut().flat_map(|analysis| &mut analysis.imports) {
            if import.items == ["*"]
                && let Some(names) = offered(call, &place, &import.module)
            {
                import.items = names;
            }
        }
        call.shows(&place.shown());
        Ok(Self { place, text, hash: hash.to_hex(), analysis })
    }

    fn reply(&self, mut reply: Reply) -> Reply {
        let language = Language::of(&self.place.relative).map(|language| language.name);
        reply.measures.extend([
            ("file_ext", path::extension(&self.place.relative).into()),
            ("language", language.into()),
        ]);
        Reply { file_hash: Some(self.hash.clone()), ..reply }
    }
}

/// The names that a relative `import *` brings into a Python file.
fn offered(call: &Call, from: &Place, module: &str) -> Option<Vec<String>> {
    let name = module.trim_start_matches('.');
    let folder =
        from.path.ancestors().nth(module.len() - name.len()).filter(|_| module.starts_with('.'))?;
    let target = folder.join(name.replace('.', "/"));
    let candidates = [target.with_extension("py"), target.join("__init__.py")];
    let text = candidates.iter().find_map(|path| call.bounds.read(path.to_str()?).ok())?.text;
    let (analysis, listed) = SemanticAnalysis::of(Language::named("python")?, &text, None).ok()?;
    let functions = analysis
        .functions
        .into_iter()
        .filter(|function| function.scope.is_empty())
        .map(|function| function.name);
    let public = functions
        .chain(analysis.classes.into_iter().map(|class| class.name))
        .filter(|name| !name.starts_with('_'));
    Some(if listed.is_empty() { public.collect() } else { listed })
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Field {
    Functions,
    Classes,
    Imports,
    References,
    Calls,
    All,
}

const USUAL: [Field; 3] = [Field::Functions, Field::Classes, Field::Imports];

/// One file's classes, methods, imports and function signatures, with their lines, and the hash
/// that edit_replace takes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalyzeFile {
    path: String,
    /// Default: functions, classes, imports
    #[serde(default)]
    fields: Vec<Field>,
    /// true: compact; false: never compact
    summary: Option<bool>,
    cursor: Option<String>,
}

impl Run for AnalyzeFile {
    fn run(self, call: &Call) -> Result<Reply> {
        let paging = Paging::new(self.summary, self.cursor.as_deref())?;
        let source = Source::read(call, &self.path)?;
        let path = source.place.shown();
        let lines = source.text.lines().count();
        let hash = format!("HASH: {}\n", source.hash);
        let Some(analysis) = &source.analysis else {
            let start = source
                .text
                .lines()
                .take(UNPARSED_LINES)
                .flat_map(|line| [source::clipped(line, 4 * LINE_WIDTH), "\n"]);
            return Ok(source.reply(Reply::text(format!(
                "FILE: {path} ({lines}L)\n{hash}{NOT_PARSED}\n{}",
                String::from_iter(start)
            ))));
        };
        let fields = if self.fields.is_empty() { &USUAL } else { &self.fields[..] };
        let wants = |field| fields.contains(&field) || fields.contains(&Field::All);
        let full = || {
            let total = analysis.functions.iter().filter(|function| !function.is_method).count();
            let count = |field, count| if wants(field) { count } else { 0 };
            let total =
                count(Field::Functions, total).max(count(Field::Classes, analysis.classes.len()));
            let range = paging.range(total, PER_PAGE);
            let next = (range.end < total).then(|| paging.next("default", range.end));
            let (header, body) =
                page(&path, lines, analysis, range, paging.cursor.is_none(), &wants);
            format!("{header}{body}{hash}{}", next.unwrap_or_default())
        };
        let mut reply = paging.reply(full, || compact(&path, lines, analysis) + hash.as_str())?;
        reply.measures.push(("fields_projected", (!self.fields.is_empty()).into()));
        Ok(source.reply(reply))
    }
}

pub fn whole(path: &str, lines: usize, analysis: &SemanticAnalysis) -> String {
    let (header, body) =
        page(path, lines, analysis, 0..usize::MAX, true, &|field| USUAL.contains(&field));
    header + body.as_str()
}

fn page(
    path: &str,
    lines: usize,
    SemanticAnalysis { functions, classes, imports, references, calls }: &SemanticAnalysis,
    range: Range<usize>,
    is_first: bool,
    wants: &dyn Fn(Field) -> bool,
) -> (String, String) {
    let free: Vec<&FunctionInfo> =
        functions.iter().filter(|function| !function.is_method).collect();
    let within = |total: usize| range.start.min(total)..range.end.min(total);
    let listed = &classes[within(classes.len())];
    let range = within(free.len());
    let span = format!("{}-{}/{}F", range.end.min(range.start + 1), range.end, free.len());
    let header =
        format!("FILE: {path} ({lines}L, {span}, {}C, {}I)\n", classes.len(), imports.len());
    let mut times: BTreeMap<&str, usize> = BTreeMap::new();
    calls.iter().for_each(|call| *times.entry(&call.callee).or_default() += 1);
    let function = |function: &&FunctionInfo| {
        let often = times
            .get(&*function.name)
            .filter(|&&count| count > 3)
            .map(|count| format!(" •{count}"));
        format!(
            "{} :{}-{}{}",
            signature(function),
            function.line,
            function.end_line,
            often.unwrap_or_default()
        )
    };
    let sections = [
        (Field::Classes, "C", listed.iter().map(class).collect()),
        (Field::Imports, "I", import_counts(imports)),
        (Field::Functions, "F", wrapped(free[range].iter().map(function))),
        (
            Field::References,
            "REFERENCES",
            wrapped(references.iter().map(|r| format!("{}:{}", r.symbol, r.line))),
        ),
        (
            Field::Calls,
            "CALLS",
            wrapped(calls.iter().map(|c| format!("{} -> {}:{}", c.caller, c.callee, c.line))),
        ),
    ];
    let is_shown = |(field, _, body): &&(Field, &str, String)| {
        wants(*field)
            && !body.is_empty()
            && (is_first || matches!(field, Field::Functions | Field::Classes))
    };
    (
        header,
        sections
            .iter()
            .filter(is_shown)
            .map(|(_, title, body)| format!("{title}:\n{body}"))
            .collect(),
    )
}

fn parameters(function: &FunctionInfo) -> String {
    match function.parameters.join(", ") {
        all if all.len() > MAX_PARAMETER_BYTES => {
            format!("({}...)", &all[..all.floor_char_boundary(MAX_PARAMETER_BYTES - 3)])
        }
        all => format!("({all})"),
    }
}

fn result(function: &FunctionInfo) -> String {
    function.return_type.as_ref().map(|result| format!(" -> {result}")).unwrap_or_default()
}

fn signature(function: &FunctionInfo) -> String {
    format!("{}{}{}", function.name, parameters(function), result(function))
}

fn class(class: &ClassInfo) -> String {
    let bases = (!class.inherits.is_empty()).then(|| format!(" ({})", class.inherits.join(", ")));
    let mut text = format!(
        "  {}:{}-{}{}\n",
        class.name,
        class.line,
        class.end_line,
        bases.unwrap_or_default()
    );
    let method = |method: &FunctionInfo| {
        format!("    {}:{} {}{}\n", method.name, method.line, parameters(method), result(method))
    };
    text.extend(class.methods.iter().take(SHORT).map(method));
    text.extend(
        (class.methods.len() > SHORT)
            .then(|| format!("    ... ({} more)\n", class.methods.len() - SHORT)),
    );
    text
}

fn import_counts(imports: &[ImportInfo]) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    imports
        .iter()
        .for_each(|import| *counts.entry(&import.module).or_default() += import.items.len().max(1));
    let entries: Vec<String> =
        counts.iter().map(|(module, count)| format!("{module}({count})")).collect();
    match entries.len() {
        0 => String::new(),
        count => format!("  {}\n", entries.join(if count > SHORT { "\n  " } else { "; " })),
    }
}

fn wrapped(entries: impl Iterator<Item = String>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for entry in entries {
        match lines.last_mut().filter(|line| line.len() + entry.len() + 2 <= LINE_WIDTH) {
            Some(line) => line.extend([", ", &entry]),
            None => lines.push(format!("  {entry}")),
        }
    }
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

fn compact(
    path: &str,
    lines: usize,
    SemanticAnalysis { functions, classes, imports, .. }: &SemanticAnalysis,
) -> String {
    let mut largest: Vec<&FunctionInfo> = functions.iter().collect();
    let size = |function: &FunctionInfo| function.end_line + 1 - function.line;
    largest.sort_by_key(|function| std::cmp::Reverse(size(function)));
    let largest = largest.iter().take(SHORT).map(|f| {
        format!("  {}:{}: {} {} [{}L]\n", f.line, f.end_line, f.name, parameters(f), size(f))
    });
    let names: Vec<&str> = classes.iter().map(|class| &*class.name).collect();
    let names = match names.len() {
        0 => "(none)".to_owned(),
        1..=SHORT => names.join(", "),
        total => format!("{total} classes: {}, ...", names[..SHORT / 2].join(", ")),
    };
    format!(
        "FILE: {path} ({lines}L, {0}F, {1}C, {2}I)\nTOP FUNCTIONS BY SIZE:\n{3}CLASSES:\n  {names}\nIMPORTS: {2}\n\
         SUGGESTION: for all of it, set `summary` to false; `fields` picks the parts.\n",
        functions.len(),
        classes.len(),
        imports.len(),
        String::from_iter(largest)
    )
}

/// A short index of one file: the name and line of each function and method, and the imports.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalyzeModule {
    path: String,
}

impl Run for AnalyzeModule {
    fn run(self, call: &Call) -> Result<Reply> {
        let source = Source::read(call, &self.path)?;
        let SemanticAnalysis { functions, imports, .. } =
            source.analysis.clone().unwrap_or_default();
        let name = path::file_name(&source.place.relative);
        let lines = source.text.lines().count();
        let mut text =
            format!("FILE: {name} ({lines}L, {}F, {}I)\n", functions.len(), imports.len());
        let functions: Vec<String> = functions
            .iter()
            .map(|function| format!("{}:{}", function.name, function.line))
            .collect();
        let import = |import: &ImportInfo| {
            format!("{}:{}", import.module, import.items.join(", "))
                .trim_end_matches(':')
                .to_owned()
        };
        let imports: Vec<String> = imports.iter().map(import).collect();
        for (title, list) in [("F", functions.join(", ")), ("I", imports.join("; "))] {
            text.extend((!list.is_empty()).then(|| format!("{title}:\n  {list}\n")));
        }
        text.extend(source.analysis.is_none().then(|| format!("{NOT_PARSED}\n")));
        Ok(source.reply(Reply::text(text)))
    }
}
