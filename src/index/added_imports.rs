//! Tells when the top-level code of a Python file differs only by imports that its new code needs.

use rustc_hash::FxHashSet;

use crate::extract::Facts;
use crate::extract::facts::{Form, Import, ImportKind, ScopeId};

/// One version of a file.
pub struct TopLevel<'f> {
    pub facts: &'f Facts,
    /// The lines that belong to no definition, each with its number.
    pub lines: Vec<(u32, &'f str)>,
}

enum Statement<'f> {
    Import(&'f Import),
    /// A line of anything else.
    Other(&'f str),
}

/// The module and the name of each import that `new` adds. There is none if anything else differs, if one
/// gives a new meaning to a name in the old code, or if one is there only for its effect or to be passed on.
pub fn added_imports(old: &TopLevel, new: &TopLevel) -> Option<Vec<(String, Option<String>)>> {
    if old.facts.has_errors || new.facts.has_errors {
        return None;
    }
    let former_names = old.taken_names();
    let used_names = new.used_names();
    let mut former = old.statements().into_iter().peekable();
    let mut added = Vec::new();
    for statement in new.statements() {
        if former.next_if(|it| old.identity(it) == new.identity(&statement)).is_some() {
            continue;
        }
        let Statement::Import(import) = statement else { return None };
        let bound = new.bound_name(import);
        if import.kind != ImportKind::Named
            || former_names.contains(bound)
            || !used_names.contains(bound)
        {
            return None;
        }
        let (module, name) = import.shown(new.facts);
        added.push((module.to_owned(), name.map(str::to_owned)));
    }
    former.next().is_none().then_some(added)
}

impl<'f> TopLevel<'f> {
    /// An import under a condition stays the text that it is.
    fn statements(&self) -> Vec<Statement<'f>> {
        let mut statements = Vec::new();
        let code = self.code_lines();
        let mut rest = &code[..];
        while let [(first, text), ..] = *rest {
            let is_import = text.starts_with("import ") || text.starts_with("from ");
            let (own, later) = rest.split_at(if is_import { statement_length(rest) } else { 1 });
            let numbers = first..=own[own.len() - 1].0;
            let mut imports = Vec::new();
            if is_import && own.iter().all(|(_, text)| !text.contains(';')) {
                imports.extend(self.facts.imports.iter().filter(|it| numbers.contains(&it.line)));
            }
            if imports.is_empty() {
                statements.extend(own.iter().map(|&(_, text)| Statement::Other(text)));
            }
            imports.sort_by_key(|import| import.at);
            statements.extend(imports.into_iter().map(Statement::Import));
            rest = later;
        }
        statements
    }

    /// Without the comments. One in the first two lines may name the encoding.
    fn code_lines(&self) -> Vec<(u32, &'f str)> {
        let mut is_in_string = false;
        let mut lines = self.lines.clone();
        lines.retain(|&(number, text)| {
            let is_comment = !is_in_string && text.starts_with('#');
            let quotes = text.matches("\"\"\"").count() + text.matches("'''").count();
            is_in_string ^= !is_comment && quotes % 2 == 1;
            !is_comment || (number <= 2 && text.contains("coding"))
        });
        lines
    }

    /// What two statements must agree in to be the same.
    fn identity(&self, statement: &Statement<'f>) -> (&'f str, Option<&'f str>, Option<&'f str>) {
        match *statement {
            Statement::Other(text) => (text, None, None),
            Statement::Import(import) => {
                let (module, name) = import.shown(self.facts);
                (module, name, Some(self.bound_name(import)))
            }
        }
    }

    fn bound_name(&self, import: &Import) -> &'f str {
        let facts = self.facts;
        &facts.names[import.alias.or(import.name).or(import.bound_prefix).unwrap_or(import.module)]
    }

    /// Those that its code reads, or that `__all__` lists.
    fn used_names(&self) -> FxHashSet<&'f str> {
        let facts = self.facts;
        let read = facts.exprs.iter().filter_map(|expr| match expr.form {
            Form::Name(name) => Some(name),
            _ => None,
        });
        read.chain(facts.listed.iter().copied()).map(|name| &facts.names[name]).collect()
    }

    fn taken_names(&self) -> FxHashSet<&'f str> {
        let facts = self.facts;
        let defined = facts.defs.iter().filter(|def| def.scope == ScopeId::FILE);
        let mut names = self.used_names();
        names.extend(defined.map(|def| &facts.names[def.name]));
        names.extend(facts.imports.iter().map(|import| self.bound_name(import)));
        names
    }
}

/// How many of some lines the import at their start takes. It has no strings, so brackets tell.
fn statement_length(lines: &[(u32, &str)]) -> usize {
    let mut is_open = false;
    let is_last = |(_, text): &(u32, &str)| {
        let code = text.split('#').next().unwrap_or_default();
        is_open = (is_open || code.contains('(')) && !code.contains(')');
        !is_open && !code.ends_with('\\')
    };
    lines.iter().position(is_last).map_or(lines.len(), |last| last + 1)
}
