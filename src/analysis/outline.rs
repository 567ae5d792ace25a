//! What one source text holds. It needs no index and no disk.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::extract::facts::{Facts, Form, ImportKind, LookedUpAs, ScopeId, Usage};
use crate::extract::{self, Item, Sort};
use crate::index::MODULE_NAME;
use crate::lang::Language;

/// What stands for the path of a text that is in no file.
pub const IN_MEMORY: &str = "<memory>";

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
    pub(crate) is_method: bool,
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

impl SemanticAnalysis {
    pub(crate) fn of(
        language: &'static Language,
        text: &str,
        depth: Option<usize>,
    ) -> crate::Result<Self> {
        let (facts, items) = extract::survey(language, text, depth)?;
        let mut this = Self::default();
        this.add_definitions(&facts, &items);
        this.add_imports(&facts);
        this.add_uses(&facts);
        Ok(this)
    }

    fn add_definitions(&mut self, facts: &Facts, items: &[Item]) {
        let named =
            |sort| items.iter().filter(move |item| item.sort == sort && !item.name.is_empty());
        let mut positions = FxHashMap::default();
        for item in named(Sort::Class) {
            let qualified = format!("{}.{}", item.scope, item.name);
            positions.insert(qualified.trim_start_matches('.').to_owned(), self.classes.len());
            self.classes.push(ClassInfo {
                name: item.name.clone(),
                line: item.line as usize,
                end_line: item.end_line as usize,
                methods: Vec::new(),
                fields: Vec::new(),
                inherits: item.bases.clone(),
            });
        }
        for item in named(Sort::Function) {
            let class = positions.get(&item.scope);
            let function = FunctionInfo {
                name: item.name.clone(),
                line: item.line as usize,
                end_line: item.end_line as usize,
                parameters: item.parameters.iter().map(|(_, written)| written.clone()).collect(),
                return_type: item.result.clone(),
                is_method: class.is_some(),
            };
            if let Some(&class) = class {
                self.classes[class].methods.push(function.clone());
            }
            self.functions.push(function);
        }
        for symbol in facts.symbols.iter().filter(|symbol| facts[symbol.def].kind.is_variable()) {
            if let Some((scope, name)) = facts.texts[symbol.qualified].rsplit_once('.')
                && let Some(&class) = positions.get(scope)
            {
                self.classes[class].fields.push(name.to_owned());
            }
        }
    }

    /// Names that follow each other from one module make one entry.
    fn add_imports(&mut self, facts: &Facts) {
        for import in facts.imports.iter().filter(|import| import.kind != ImportKind::Child) {
            let (module, item) = import.shown(facts);
            match (self.imports.last_mut(), item) {
                (Some(last), Some(item)) if last.module == module => last.items.push(item.into()),
                _ => self.imports.push(ImportInfo {
                    module: module.to_owned(),
                    items: Vec::from_iter(item.map(str::to_owned)),
                    line: import.line as usize,
                }),
            }
        }
    }

    fn add_uses(&mut self, facts: &Facts) {
        for site in facts.sites.iter().filter(|site| !facts.is_implicit(site)) {
            let Form::Call { arguments, .. } = facts[site.call].form else { continue };
            self.calls.push(CallInfo {
                caller: enclosing_name(facts, facts[site.call].scope).to_owned(),
                callee: facts.names[site.name].to_owned(),
                line: site.line as usize,
                column: site.column as usize,
                arg_count: arguments.len as usize,
            });
        }
        for mention in facts.mentions.iter().filter(|it| it.looked_up_as == LookedUpAs::Type) {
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

fn enclosing_name(facts: &Facts, scope: ScopeId) -> &str {
    let symbol = &facts[facts.enclosing_symbol(scope)];
    match &facts.names[facts[symbol.def].name] {
        "" => MODULE_NAME,
        name => name,
    }
}
