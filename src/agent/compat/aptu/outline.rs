//! What one source text holds. It needs no index and no disk.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::extract::facts::{Facts, Form, ImportKind, ScopeId, Usage};
use crate::extract::{self, Item, Sort};
use crate::index::MODULE_NAME;
use crate::lang::Language;

const IN_MEMORY: &str = "<memory>";

/// The answer of [`analyze_str`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct FileAnalysisOutput {
    /// What the tool `analyze_file` would show.
    pub formatted: String,
    pub line_count: usize,
    /// Empty, as the text is in no file.
    pub path: String,
    pub semantic: SemanticAnalysis,
}

/// Each list is in the order of the text. Lines start at 1.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct SemanticAnalysis {
    /// Methods too. In a data file, its headings or keys.
    pub functions: Vec<FunctionInfo>,
    pub classes: Vec<ClassInfo>,
    pub imports: Vec<ImportInfo>,
    pub references: Vec<ReferenceInfo>,
    pub calls: Vec<CallInfo>,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct FunctionInfo {
    pub name: String,
    pub line: usize,
    pub end_line: usize,
    /// Each as it is written.
    pub parameters: Vec<String>,
    pub return_type: Option<String>,
    #[serde(skip)]
    pub(super) scope: String,
    #[serde(skip)]
    pub(super) is_method: bool,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ClassInfo {
    pub name: String,
    pub line: usize,
    pub end_line: usize,
    pub methods: Vec<FunctionInfo>,
    pub fields: Vec<String>,
    pub inherits: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ImportInfo {
    pub module: String,
    pub items: Vec<String>,
    pub line: usize,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ReferenceInfo {
    pub symbol: String,
    /// Always `type`.
    pub reference_type: String,
    pub location: String,
    pub line: usize,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CallInfo {
    /// `<module>` at the top level.
    pub caller: String,
    pub callee: String,
    pub line: usize,
    /// In bytes, from 1.
    pub column: usize,
    pub arg_count: usize,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AnalyzeError {
    #[error("`{0}` is not a language that codalog reads")]
    UnsupportedLanguage(String),
    #[error("{0}")]
    Parser(String),
}

/// Analyses source text that need not be in a file.
///
/// `language` is a name or an extension, in any letter case. Syntax that is nested deeper than
/// `ast_recursion_limit` is passed over; with `None` or 0 that is 500 levels, as in the index.
///
/// ```
/// let output = codalog::analyze_str("def add(a, b=1) -> int:\n    return sum([a, b])\n", "py", None)?;
/// let function = &output.semantic.functions[0];
/// assert_eq!((&*function.name, function.line), ("add", 1));
/// assert_eq!(function.parameters, ["a", "b=1"]);
/// assert_eq!(output.semantic.calls[0].callee, "sum");
/// # Ok::<(), codalog::AnalyzeError>(())
/// ```
///
/// # Errors
///
/// ```
/// use codalog::{AnalyzeError, analyze_str};
///
/// assert!(matches!(analyze_str("", "cobol", None), Err(AnalyzeError::UnsupportedLanguage(_))));
/// ```
pub fn analyze_str(
    source: &str,
    language: &str,
    ast_recursion_limit: Option<usize>,
) -> Result<FileAnalysisOutput, AnalyzeError> {
    let known = Language::named(language)
        .ok_or_else(|| AnalyzeError::UnsupportedLanguage(language.to_owned()))?;
    let text = crate::source::decode(source.as_bytes());
    let (semantic, _) =
        SemanticAnalysis::of(known, &text, ast_recursion_limit.filter(|&limit| limit > 0))
            .map_err(|why| AnalyzeError::Parser(why.to_string()))?;
    let line_count = text.lines().count();
    let formatted = super::file::whole(IN_MEMORY, line_count, &semantic);
    Ok(FileAnalysisOutput { formatted, line_count, path: String::new(), semantic })
}

impl SemanticAnalysis {
    /// Also gives the names that the text lists for wildcard imports.
    pub(super) fn of(
        language: &'static Language,
        text: &str,
        depth: Option<usize>,
    ) -> crate::Result<(Self, Vec<String>)> {
        let (facts, items) = extract::survey(language, text, depth)?;
        let named =
            |sort| items.iter().filter(move |item| item.sort == sort && !item.name.is_empty());
        let class = |item: &Item| ClassInfo {
            name: item.name.clone(),
            line: item.line as usize,
            end_line: item.end_line as usize,
            methods: Vec::new(),
            fields: Vec::new(),
            inherits: item.bases.clone(),
        };
        let mut this = Self { classes: named(Sort::Class).map(class).collect(), ..Self::default() };
        let paths = named(Sort::Class)
            .map(|item| format!("{}.{}", item.scope, item.name).trim_start_matches('.').to_owned());
        let owners: FxHashMap<String, usize> = paths.zip(0..).collect();
        for item in named(Sort::Function) {
            let owner = owners.get(&item.scope);
            let function = FunctionInfo {
                name: item.name.clone(),
                line: item.line as usize,
                end_line: item.end_line as usize,
                parameters: item.parameters.iter().map(|(_, written)| written.clone()).collect(),
                return_type: item.result.clone(),
                scope: item.scope.clone(),
                is_method: owner.is_some(),
            };
            owner.into_iter().for_each(|&owner| this.classes[owner].methods.push(function.clone()));
            this.functions.push(function);
        }
        for symbol in facts.symbols.iter().filter(|symbol| facts[symbol.def].kind.is_variable()) {
            if let Some((scope, name)) = facts.texts[symbol.qualified].rsplit_once('.')
                && let Some(&owner) = owners.get(scope)
            {
                this.classes[owner].fields.push(name.to_owned());
            }
        }
        this.add_imports(&facts);
        this.add_uses(&facts);
        Ok((this, facts.listed.iter().map(|&name| facts.names[name].to_owned()).collect()))
    }

    fn add_imports(&mut self, facts: &Facts) {
        for import in &facts.imports {
            let (module, item) = import.shown(facts);
            if import.kind == ImportKind::Child {
                continue;
            }
            match self.imports.last_mut().filter(|last| last.module == module && item.is_some()) {
                Some(last) => last.items.extend(item.map(str::to_owned)),
                None => self.imports.push(ImportInfo {
                    module: module.to_owned(),
                    items: item.map(str::to_owned).into_iter().collect(),
                    line: import.line as usize,
                }),
            }
        }
    }

    fn add_uses(&mut self, facts: &Facts) {
        let around = |scope: ScopeId| match &facts.names
            [facts[facts[facts.enclosing_symbol(scope)].def].name]
        {
            "" => MODULE_NAME.to_owned(),
            name => name.to_owned(),
        };
        for site in &facts.sites {
            let Form::Call { arguments, .. } = facts[site.call].form else { continue };
            self.calls.push(CallInfo {
                caller: around(facts[site.call].scope),
                callee: facts.names[site.name].to_owned(),
                line: site.line as usize,
                column: site.column as usize,
                arg_count: arguments.len as usize,
            });
        }
        for mention in facts.mentions.iter().filter(|mention| mention.is_type) {
            let (Form::Name(name) | Form::Member { name, .. }) = facts[mention.expr].form else {
                continue;
            };
            self.references.push(ReferenceInfo {
                symbol: facts.names[name].to_owned(),
                reference_type: Usage::Type.as_str().to_owned(),
                location: IN_MEMORY.to_owned(),
                line: mention.line as usize,
            });
        }
        self.calls.sort_by_key(|call| (call.line, call.column));
        self.references.sort_by_key(|reference| reference.line);
    }
}
