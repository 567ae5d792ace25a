//! Angular: the class whose members a template names, and what its tags and pipes stand for.

use crate::extract::facts::{DefId, Facts, Flags, Form, ImportId, Kind, ScopeId};
use crate::lang::modules::Located;
use crate::resolve::db::{DefRef, ExprRef, FileId, Key, Program, ScopeRef, Table, Word};
use crate::resolve::entries::Entries;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Found, NameUse};
use crate::source::path;

/// The class of the last decorator that starts before a byte.
fn decorated_class(facts: &Facts, at: u32) -> Option<DefId> {
    let before = facts.decorators.iter().filter(|decorator| decorator.at <= at);
    let def = facts[before.max_by_key(|decorator| decorator.at)?.symbol].def;
    (facts[def].kind == Kind::Class).then_some(def)
}

/// Lists the classes of a file by their templates, their selectors and the names of their pipes.
pub fn declare(program: &Program, entries: &mut Entries) {
    let unit = entries.unit;
    let facts = &*unit.facts;
    if facts.decorators.is_empty() {
        return;
    }
    for (id, import) in (0..).map(ImportId).zip(&facts.imports) {
        if import.flags.contains(Flags::REGISTERED)
            && let Some(Located::File(template)) = unit.located[id.0 as usize]
            && let Some(class) = decorated_class(facts, import.at)
        {
            entries.add(Table::TemplateOwners(program.key(FileId(template as u32))), class);
        }
    }
    for selector in facts.defs.iter().filter(|def| def.kind == Kind::Key) {
        if let Some(class) = decorated_class(facts, selector.visible.start) {
            for name in facts.names[selector.name].split(',').filter_map(selected_name) {
                entries.add(Table::Selectors(Key::of(name, unit.rules)), class);
            }
        }
    }
}

/// The last attribute that a selector asks for, or else its element. The `type` of `[type=date]` is
/// no name of its own.
fn selected_name(selector: &str) -> Option<&str> {
    let wanted = selector.split(":not(").next()?.trim();
    let attributes = wanted.split('[').skip(1).filter_map(|rest| rest.split(']').next());
    let attribute = attributes.filter(|attribute| !attribute.contains('=')).last();
    attribute.or(Some(wanted).filter(|element| !element.contains(['[', '.'])))
}

/// The class whose template holds some code, if it is in a template.
pub fn owner(program: &Program, scope: ScopeRef, at: u32) -> Option<DefRef> {
    let unit = &program[scope.file];
    if unit.rules.is_angular() {
        let owners = program.defs(Table::TemplateOwners(unit.key));
        return owners.min_by_key(|class| path::is_test(program.path(class.file)));
    }
    let facts = &*unit.facts;
    let is_template = |scope: ScopeId| {
        let def = facts[scope].def.map(|def| &facts[def]);
        def.is_some_and(|def| def.kind == Kind::Lambda && def.flags.contains(Flags::COMPONENT))
    };
    let is_within = !facts.decorators.is_empty() && facts.outward(scope.id).any(is_template);
    is_within.then(|| decorated_class(facts, at)).flatten().map(|class| scope.with(class))
}

/// What a name in a template means, if it is none of the template's own variables.
pub fn in_template(
    resolver: &mut Resolver,
    template: ScopeRef,
    at: u32,
    word: Word,
    used_as: NameUse,
) -> Option<Found> {
    let instance = resolver.self_type(owner(resolver.program, template, at)?);
    resolver.member(instance, word, used_as, template.file).some()
}

/// The project's component or directive that a tag or an attribute selects, or the method of a pipe.
pub fn tag(resolver: &mut Resolver, callee: ExprRef) -> Found {
    let program = resolver.program;
    let unit = &program[callee.file];
    let Form::Name(name) = unit.facts[callee.id].form else { return Found::Nothing };
    // What a test declares is a stand-in, which only its own templates see.
    let is_seen = |it: &DefRef| it.file == callee.file || !path::is_test(program.path(it.file));
    let classes = program.defs(Table::Selectors(unit.word(name).key)).filter(is_seen);
    let nearest = classes.max_by_key(|class| path::closeness(unit.path, program.path(class.file)));
    let Some(class) = nearest else { return Found::Nothing };
    let instance = resolver.own_instance(class);
    match resolver.member(instance, resolver.word("transform"), NameUse::Callable, callee.file) {
        method @ Found::Defs(_) if resolver.variable_among(method).is_none() => method,
        _ => resolver.types.found(&[class.into()]),
    }
}
