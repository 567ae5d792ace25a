//! Defines the component itself: a function that is the file's default export, and that runs the
//! markup and the code of each instance.

use rustc_hash::FxHashMap;

use super::Component;
use crate::extract::builder::Builder;
use crate::extract::facts::{
    Def, DefId, ExprId, Facts, Flags, Form, Initialiser, Kind, ScopeId, Span, Symbol, SymbolIndex,
    Usage,
};
use crate::extract::strings::{Name, Text};

const DEFAULT_EXPORT: &str = "default";
/// It comes right after the file's.
const COMPONENT: SymbolIndex = SymbolIndex(1);

impl Builder<'_> {
    /// Runs before any other definition is read.
    pub fn declare_component(&mut self, component: &Component) {
        let name = self.name(DEFAULT_EXPORT);
        let flags = Flags::COMPONENT | Flags::UNLISTED | Flags::EXPORTED | Flags::HOISTED;
        let def = self.push_def(name, Kind::Function, flags, ScopeId::FILE);
        let template = self.extents.iter().find(|(span, _)| Some(*span) == component.template);
        let body = match template {
            Some(&(_, scope)) => scope,
            None => self.push_scope(Some(ScopeId::FILE), None),
        };
        self.facts[body].def = Some(def);
        self.facts[def].body = Some(body);
        self.facts[def].symbol = Some(COMPONENT);
        let symbol = Symbol {
            def,
            qualified: self.shown(DEFAULT_EXPORT),
            ordinal: 0,
            line: 1,
            start_line: 1,
            end_line: self.facts.lines.max(1),
            signature: Text::default(),
            doc: Text::default(),
            exported: true,
            is_restricted: false,
            is_test: false,
        };
        self.facts.symbols.push(symbol);
    }

    /// Runs when the scripts have been read. Calling the component gives all that has the members of
    /// an instance: its options, its props and what it exposes.
    pub fn complete_component(&mut self, component: &Component) {
        let def = self.facts[COMPONENT].def;
        let options = self.replace_default_export(def);
        let mut parts = self.compiler_macros();
        parts.extend(options);
        if let Some(body) = self.facts[def].body {
            self.facts[body].returns = parts;
        }
        let mut instance = component.instance.clone();
        instance.extend(self.own_options().map(|(span, _)| span));
        self.give_to_component(&instance);
        for script in component.scripts.iter().filter(|script| script.is_instance) {
            self.withdraw_exports(script.span);
        }
    }

    /// Gives what the script itself exports, or else the file that it names as its `src`.
    fn replace_default_export(&mut self, component: DefId) -> Option<ExprId> {
        let name = self.name(DEFAULT_EXPORT);
        let is_default = |def: &&mut Def| def.name == name && def.flags.contains(Flags::OUTWARD);
        let value = self.push_expr(Form::Def(component), ScopeId::FILE, 0);
        if let Some(export) = self.facts.defs.iter_mut().find(is_default) {
            return export.value.replace(value);
        }
        let flags = Flags::OUTWARD | Flags::EXPORTED | Flags::HOISTED;
        let export = self.push_def(name, Kind::Import, flags, ScopeId::FILE);
        self.facts[export].value = Some(value);
        let source = self.component?.pieces.iter().find_map(super::Piece::source)?;
        let (mark, _) = self.mark_at(source)?;
        self.progress[mark].expr
    }

    /// The calls of `defineProps`, and the argument of `defineExpose`.
    fn compiler_macros(&self) -> Vec<ExprId> {
        let facts = &self.facts;
        let parts = facts.sites.iter().filter_map(|site| {
            match (&facts.names[site.name], facts[site.call].form) {
                ("defineProps", _) => Some(site.call),
                ("defineExpose", Form::Call { arguments, .. }) => {
                    facts.list(arguments).first().copied()
                }
                _ => None,
            }
        });
        parts.collect()
    }

    /// The text and the body of the object of options that the file exports.
    fn own_options(&self) -> Option<(Span, ScopeId)> {
        let exported = self.marks.iter().find(|mark| mark.is_export_named(DEFAULT_EXPORT))?;
        self.extents.iter().copied().find(|&(span, scope)| {
            let is_options = |def: DefId| self.facts[def].flags.contains(Flags::COMPONENT);
            exported.span.covers(span) && self.facts[scope].def.is_some_and(is_options)
        })
    }

    /// Makes the component the owner of the top-level code in these parts, as a variable is of its
    /// initialiser. Its lines are those from the first part to the last.
    fn give_to_component(&mut self, parts: &[Span]) {
        let initialisers = &mut self.facts.initialisers;
        initialisers.retain(|known| {
            known.around != SymbolIndex::FILE || !parts.iter().any(|part| part.covers(known.span))
        });
        for &span in parts {
            let around = SymbolIndex::FILE;
            initialisers.push(Initialiser { span, variable: COMPONENT, around, outer: None });
        }
        let start = parts.iter().map(|part| self.text.line_of(part.start)).min();
        let end = parts.iter().map(|&part| self.text.end_line_of(part)).max();
        let symbol = &mut self.facts[COMPONENT];
        if let Some((start, end)) = start.zip(end) {
            symbol.end_line = end.min(symbol.end_line);
            symbol.start_line = start.min(symbol.end_line);
            symbol.line = symbol.start_line;
        }
    }

    /// What the script of an instance exports is a prop or a method of the instance, and no export of
    /// the file. Whoever holds an instance may call such a method. Types are exported as anywhere.
    fn withdraw_exports(&mut self, script: Span) {
        for id in (0..self.facts.defs.len() as u32).map(DefId) {
            let Def { name, kind, flags, visible, symbol, .. } = self.facts[id];
            let is_value = kind.is_variable() || kind == Kind::Function;
            if !is_value || !flags.contains(Flags::EXPORTED) || !script.has(visible.start) {
                continue;
            }
            self.facts[id].flags.remove(Flags::EXPORTED);
            if let Some(symbol) = symbol {
                self.facts[symbol].exported = false;
            }
            if kind == Kind::Function {
                let method = self.push_expr(Form::Name(name), ScopeId::FILE, visible.start);
                self.push_mention(method, Usage::Read, Text::default());
            }
        }
    }

    /// Vue calls the functions among a component's options, such as `setup` and `mounted`, and its
    /// watchers.
    pub fn call_component_hooks(&mut self) {
        let Some((_, options)) = self.own_options() else { return };
        let watch = self.name("watch");
        let watchers = self.declared.get(&(options, watch)).and_then(|&it| self.facts[it].value);
        let watchers = watchers.and_then(|value| match self.facts[value].form {
            Form::Def(object) => self.facts[object].body,
            _ => None,
        });
        let is_in_watchers = |scope: ScopeId| Some(scope) == watchers;
        let mut hooks: Vec<(DefId, Name, u32)> = Vec::new();
        for def in self.facts.defs.iter().filter(|def| def.kind == Kind::Method) {
            let holder = &self.facts[def.scope];
            // A watcher with settings is an object that has a `handler`.
            let is_handler = holder.parent.is_some_and(is_in_watchers);
            if def.scope == options || is_in_watchers(def.scope) || is_handler {
                let length = self.facts.names[def.name].len() as u32;
                let at = def.visible.start.saturating_sub(length);
                hooks.extend(holder.def.map(|object| (object, def.name, at)));
            }
        }
        for (object, name, at) in hooks {
            let object = self.push_expr(Form::Def(object), ScopeId::FILE, at);
            self.push_call_of_member(object, name, ScopeId::FILE, at);
        }
    }
}

impl Facts {
    /// A component goes by the name of its file, which its text does not have.
    pub fn name_component(&mut self, name: &str) {
        let namesakes = self.symbols.iter().filter(|it| &self.texts[it.qualified] == name).count();
        let qualified = self.texts.intern(&mut FxHashMap::default(), name);
        let name = self.names.intern(&mut FxHashMap::default(), name);
        let Some(symbol) = self.symbols.get_mut(COMPONENT.0 as usize) else { return };
        symbol.qualified = qualified;
        symbol.ordinal = namesakes as u32;
        let def = symbol.def;
        self[def].name = name;
    }
}
