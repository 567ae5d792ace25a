//! Imports, and the exports that give a file's names other names.

use super::builder::Builder;
use super::captures::Part;
use super::exprs::Position;
use super::facts::{Flags, Form, Import, ImportId, ImportKind, Kind, ScopeId, Span};
use super::marks::Mark;
use super::strings::Name;
use super::text::unquoted;

impl Builder<'_> {
    pub fn import(&mut self, mark: &Mark, kind: ImportKind, scope: ScopeId) {
        let id = self.push_import(mark, kind, scope);
        let alias = mark.part(Part::Alias).map(|span| self.take_name(span));
        if matches!(kind, ImportKind::All | ImportKind::File) {
            return;
        }
        let name = alias.or(self.facts[id].name);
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
            bound_prefix: None,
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

    /// Offers a value to other files under a name that the file itself does not see.
    pub fn export(&mut self, mark: &Mark, scope: ScopeId) {
        let Some(span) = mark.part(Part::Value) else {
            return self.set_access(scope, Name::EMPTY, mark.flags);
        };
        let local = self.name(self.text.slice(span));
        if mark.flags.contains(Flags::HIDDEN) {
            self.taken_strings.insert(span.start);
            self.exported.push(local);
            return self.facts.listed.push(local);
        }
        self.set_access(scope, local, mark.flags);
        // In `export default function f() {}` the value is the name of a definition.
        let value = match mark.flags.contains(Flags::SILENT) {
            true => self.push_expr(Form::Name(local), scope, mark.span.end),
            false => self.expr(span, Position::Value),
        };
        if matches!(self.facts[value].form, Form::Name(_)) {
            self.exported.push(local);
        }
        if matches!(self.facts[value].form, Form::Name(_) | Form::Member { .. }) {
            let is_silent = mark.flags.contains(Flags::SILENT);
            self.facts.aliases.push(if is_silent { span.start } else { self.facts[value].at });
        }
        let name = self.name_of(mark).unwrap_or(local);
        let home = self.nearest(scope, Kind::is_module_like).unwrap_or(ScopeId::FILE);
        let flags = Flags::OUTWARD | Flags::EXPORTED | Flags::HOISTED;
        let def = self.push_def(name, Kind::Import, flags, home);
        self.facts[def].value = Some(value);
    }
}
