//! Imports, and the exports that give a file's names other names.

use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::captures::{Hints, Part, Role};
use super::exprs::Position;
use super::facts::{
    Flags, Form, Import, ImportId, ImportKind, Kind, Listing, ScopeId, Span, WHOLE_EXPORT,
};
use super::fortran::Subject;
use super::marks::Mark;
use super::strings::Name;
use super::text::unquoted;

impl Builder<'_> {
    pub fn import(&mut self, mark: &Mark, kind: ImportKind, scope: ScopeId) {
        let id = self.push_import(mark, kind, scope);
        if matches!(kind, ImportKind::All | ImportKind::File) {
            return;
        }
        let name = self.facts[id].alias.or(self.facts[id].name);
        let name = name.unwrap_or_else(|| self.name_bound_by(mark, id));
        let flags = self.facts[id].flags | Flags::HOISTED;
        let def = self.push_def(name, Kind::Import, flags, scope);
        let value = self.push_expr(Form::Import(id), scope, mark.span.start);
        self.facts[def].value = Some(value);
        self.facts[def].visible = Span::from(mark.span.end);
    }

    pub fn push_import(&mut self, mark: &Mark, kind: ImportKind, scope: ScopeId) -> ImportId {
        let mut flags = mark.flags;
        // An attribute can name the file of a child module.
        let mut carriers = match kind {
            ImportKind::Child => self.leaders_of(mark),
            _ => self.groups.clone(),
        };
        carriers.push(mark);
        let mut parts = Vec::new();
        for carrier in carriers {
            flags |= carrier.flags;
            for span in carrier.parts(Part::Module) {
                self.consume(span);
                self.taken_strings.insert(span.start);
                parts.push(unquoted(self.text.slice(span)));
            }
        }
        if self.nearest(scope, Kind::is_callable).is_some() {
            flags |= Flags::DEFERRED;
        }
        let shown = mark.part(Part::Name).or(mark.part(Part::Module));
        let import = Import {
            kind,
            flags,
            scope,
            module: self.name(&parts.join(&self.rules.separator)),
            name: self.name_of(mark),
            alias: mark.part(Part::Alias).map(|span| self.take_name(span)),
            bound_prefix: None,
            is_used_as_type: false,
            at: mark.span.start,
            line: self.text.line_of(shown.unwrap_or(mark.span).start),
        };
        self.facts.imports.push(import);
        ImportId(self.facts.imports.len() as u32 - 1)
    }

    /// The name under which an import without an alias binds a whole module.
    fn name_bound_by(&mut self, mark: &Mark, id: ImportId) -> Name {
        let module = self.facts.names[self.facts[id].module].to_owned();
        let separator = &self.rules.separator;
        let found = mark.settings.binds.as_ref();
        let Some(found) = found.and_then(|regex| regex.captures(&module)?.get(1)) else {
            let last = module.rsplit_once(separator).filter(|_| !separator.is_empty());
            return self.name(last.map_or(&module, |(_, last)| last));
        };
        let name = self.name(found.as_str());
        if found.start() == 0 && found.end() < module.len() {
            self.facts[id].bound_prefix = Some(name);
        }
        name
    }

    /// Flags the erasable imports whose names are used, and only in types. A local that hides such
    /// a name counts as a use of its value, which errs toward loading.
    pub fn mark_type_uses(&mut self) {
        let mut imports = FxHashMap::default();
        for def in &self.facts.defs {
            if def.flags.contains(Flags::ERASABLE)
                && !def.flags.contains(Flags::OUTWARD)
                && let Some(Form::Import(id)) = def.value.map(|value| self.facts[value].form)
            {
                imports.insert(&self.facts.names[def.name], id);
            }
        }
        let longest = imports.keys().map(|name| name.len()).max();
        let Some(longest) = longest else { return };
        let mut is_only_type: FxHashMap<ImportId, bool> = FxHashMap::default();
        let mut statement_end = 0;
        let mut type_end = 0;
        for mark in self.marks {
            let Span { start, end } = mark.span;
            let is_type = mark.flags.contains(Flags::TYPE_ONLY);
            match mark.role {
                _ if mark.flags.contains(Flags::ERASABLE) => statement_end = statement_end.max(end),
                Role::ImportGroup if is_type => type_end = type_end.max(end),
                Role::Expr(_) if end > statement_end && (end - start) as usize <= longest => {
                    if let Some(&id) = imports.get(self.text.slice(mark.span)) {
                        *is_only_type.entry(id).or_insert(true) &= is_type || end <= type_end;
                    }
                }
                _ => {}
            }
        }
        for (id, is_only_type) in is_only_type {
            self.facts[id].is_used_as_type = is_only_type;
        }
    }

    /// Offers a value to other files under a name that the file itself does not see.
    pub fn export(&mut self, mark: &Mark, scope: ScopeId) {
        if mark.part(Part::Object).is_none() {
            self.push_export(mark, scope);
        }
    }

    /// An export with an `@object` counts only if the file exports that object whole, which it may
    /// do further down.
    pub fn export_additions(&mut self) {
        let marks = self.marks;
        let exports = marks.iter().filter(|mark| mark.role == Role::Export);
        let is_whole = |mark: &&Mark| mark.settings.name.as_deref() == Some(WHOLE_EXPORT);
        let whole = exports.clone().rfind(is_whole).and_then(|mark| mark.part(Part::Value));
        let Some(whole) = whole.map(|span| self.text.slice(span)) else { return };
        for mark in exports {
            if mark.part(Part::Object).is_some_and(|object| self.text.slice(object) == whole) {
                self.push_export(mark, ScopeId::FILE);
            }
        }
    }

    /// A function may add to the file's list, but one that a function or a class starts is its own.
    /// A syntax error may hide an addition.
    fn note_list(&mut self, mark: &Mark, scope: ScopeId) {
        if mark.flags.contains(Flags::PARTIAL) || self.facts.has_errors {
            self.facts.listing = Listing::Partial;
        } else if scope == ScopeId::FILE {
            self.facts.listing = self.facts.listing.max(Listing::Whole);
        }
    }

    fn push_export(&mut self, mark: &Mark, scope: ScopeId) {
        let Some(span) = mark.part(Part::Value) else {
            if mark.hints.contains(Hints::LISTED) {
                return self.note_list(mark, scope);
            }
            let subject = if mark.hints.contains(Hints::BINDINGS) {
                Subject::Bindings
            } else {
                Subject::Default
            };
            return self.set_access(scope, subject, mark.flags);
        };
        let local = self.name(self.text.slice(span));
        if mark.hints.contains(Hints::LISTED) {
            self.taken_strings.insert(span.start);
            self.exported.push(local);
            return self.facts.listed.push(local);
        }
        let subject = Subject::Named(self.folded(local));
        self.set_access(scope, subject, mark.flags);
        // In `export default function f() {}` the value is the name of a definition.
        let is_silent = mark.hints.contains(Hints::SILENT);
        let value = if is_silent {
            self.push_expr(Form::Name(local), scope, mark.span.end)
        } else {
            self.expr(span, Position::Value)
        };
        if matches!(self.facts[value].form, Form::Name(_)) {
            self.exported.push(local);
        }
        if matches!(self.facts[value].form, Form::Name(_) | Form::Member { .. }) {
            self.facts.aliases.push(if is_silent { span.start } else { self.facts[value].at });
        }
        let name = self.name_of(mark).unwrap_or(local);
        let home = self.nearest(scope, Kind::is_module_like).unwrap_or(ScopeId::FILE);
        let flags = Flags::OUTWARD | Flags::EXPORTED | Flags::HOISTED;
        let def = self.push_def(name, Kind::Import, flags, home);
        self.facts[def].value = Some(value);
    }
}
