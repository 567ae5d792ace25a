//! Adds to the facts what the preprocessor knows and the parser was not shown.

use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::facts::{
    Condition, DefId, Facts, Flags, Form, Import, ImportId, ImportKind, Kind, ScopeId, SymbolIndex,
    Usage,
};
use super::fortran::Subject;
use super::gaps::GapLines;
use super::preprocess::{Part, Rendered};
use super::strings::Text;

impl Builder<'_> {
    /// Runs before the sweeps, which ask for conditions.
    pub fn add_conditions(&mut self, rendered: &Rendered) {
        let placed =
            |(line, condition): &(u32, Condition)| (self.text.start_of(*line), condition.clone());
        let mut conditions: Vec<_> = rendered.conditions.iter().map(placed).collect();
        if conditions.iter().any(|(_, condition)| *condition != Condition::default()) {
            // A use in another file looks from beyond the end.
            conditions.push((self.text.whole().len() as u32 + 1, Condition::default()));
            self.facts.preprocessed.conditions = conditions;
        }
    }

    /// Runs after the sweeps, which make the scopes.
    pub fn add_directives(&mut self, rendered: &Rendered) {
        self.facts.preprocessed.is_unbuilt = rendered.is_unbuilt;
        self.add_includes(rendered);
        for expanded in &rendered.expanded {
            let at = self.byte_at(expanded.line, expanded.column);
            let name = self.name(&expanded.name);
            let expr = self.push_expr(Form::Name(name), self.scope_at(at), at);
            self.push_mention(expr, Usage::Read, Text::default());
        }
        if rendered.parts.iter().any(|part| part.is_pasted) {
            let outermost = |part: &Part| match part.is_framed {
                true => self.scope_at(self.byte_at(part.first_line, u32::MAX)),
                false => ScopeId::FILE,
            };
            let parts = rendered.parts.iter();
            self.facts.preprocessed.pasted_as =
                parts.map(|part| part.is_pasted.then(|| outermost(part))).collect();
        }
        self.add_access();
    }

    /// The byte at a column of a line, or its last.
    pub fn byte_at(&self, line: u32, column: u32) -> u32 {
        let start = self.text.start_of(line);
        start.saturating_add(column).min(self.text.start_of(line + 1).saturating_sub(1)).max(start)
    }

    fn add_includes(&mut self, rendered: &Rendered) {
        let imports = (0..).map(ImportId).zip(&self.facts.imports);
        let parsed = imports.filter(|(_, import)| import.kind == ImportKind::File);
        let parsed: FxHashMap<u32, ImportId> = parsed.map(|(id, it)| (it.line, id)).collect();
        for include in &rendered.includes {
            let id = match parsed.get(&include.line) {
                Some(&id) => id,
                None => self.push_include(include.line, &include.path, include.is_system),
            };
            if let Some(variant) = include.pasted {
                let scope = self.facts[id].scope;
                self.facts.preprocessed.pastes.entry(scope).or_default().push((id, variant));
            }
        }
    }

    fn push_include(&mut self, line: u32, path: &str, is_system: bool) -> ImportId {
        let at = self.text.start_of(line);
        let scope = self.scope_at(at);
        let mut flags = Flags::empty();
        flags.set(Flags::SYSTEM, is_system);
        flags.set(Flags::DEFERRED, self.nearest(scope, Kind::is_callable).is_some());
        let import = Import {
            kind: ImportKind::File,
            flags,
            scope,
            module: self.name(path),
            name: None,
            alias: None,
            bound_prefix: None,
            is_used_as_type: false,
            at,
            line,
        };
        self.facts.imports.push(import);
        ImportId(self.facts.imports.len() as u32 - 1)
    }

    fn add_access(&mut self) {
        let preprocessed = &mut self.facts.preprocessed;
        if preprocessed.pastes.is_empty() && preprocessed.pasted_as.is_empty() {
            return;
        }
        for (&(scope, subject), &is_private) in &self.is_private {
            let name = match subject {
                Subject::Named(name) => self.facts.names[name].to_lowercase(),
                Subject::Default => String::new(),
                Subject::Bindings => continue,
            };
            preprocessed.is_private.insert((scope, name), is_private);
        }
    }

    /// The symbol that an earlier variant of the text has made of the same definition.
    pub fn symbol_of_earlier_variant(&mut self, qualified: Text, line: u32) -> Option<SymbolIndex> {
        let rendered = self.rendered.filter(|rendered| rendered.parts.len() > 1)?;
        let own = (rendered.part_of(line), SymbolIndex(self.facts.symbols.len() as u32));
        let key = (qualified, rendered.source_line(line));
        let (part, symbol) = *self.first_symbols.entry(key).or_insert(own);
        (part != own.0).then_some(symbol)
    }

    /// Whether the declaration at `at` and that of `def` are in branches of which a build has one, and
    /// if so whether it is the likelier.
    pub fn outranks(&self, at: u32, def: DefId) -> Option<bool> {
        let preprocessed = &self.facts.preprocessed;
        let own = preprocessed.condition_at(at);
        let other = preprocessed.condition_of(&self.facts[def]);
        own.excludes(other).then_some(own.activity > other.activity)
    }
}

impl Facts {
    /// Makes the lines those of the file, where the parser has read it several times or in a frame.
    pub(super) fn fold_variants(&mut self, rendered: &Rendered, lines: u32) {
        if rendered.parts.len() == 1 && !rendered.parts[0].is_framed {
            return;
        }
        let last = lines.max(1);
        self.renumber(|line| rendered.source_line(line).min(last));
        self.lines = lines;
        self[SymbolIndex::FILE].end_line = last;
        for symbol in self.symbols.iter_mut().filter(|it| it.end_line < it.start_line) {
            symbol.end_line = last;
        }
        for gap in self.gaps.iter_mut().filter(|it| it.end_line < it.start_line) {
            gap.end_line = last;
        }
        GapLines::merge(&mut self.gaps);
    }
}
