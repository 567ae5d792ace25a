//! C#: global imports, extension methods, implicit conversions, records and explicit implementations.

use rustc_hash::FxHashMap;

use crate::extract::facts::{Def, ExprId, Facts, Flags, Form, Kind, ScopeId};
use crate::resolve::db::{DefRef, ExprRef, FileId, Table, Word};
use crate::resolve::invocation::Invocation;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Candidates, Found, Layer, NameUse, Ty, UseSite, last_segment};
use crate::source::path;

/// The name that the query gives to an `implicit operator`.
const CONVERSION: &str = "implicit";

/// Each project of a solution has its own global imports, so only the nearest count.
pub fn in_global_imports(
    resolver: &mut Resolver,
    file: FileId,
    word: Word,
    used_as: NameUse,
) -> Option<Found> {
    let program = resolver.program;
    let unit = &program[file];
    let importers = program.files(Table::GlobalImports(unit.family));
    let importers = importers.iter();
    let closeness = |other: &FileId| path::closeness(unit.path, program.path(*other));
    let best = importers.clone().map(closeness).max();
    let mut nearest = importers.filter(|&other| *other != file && Some(closeness(other)) == best);
    nearest.find_map(|other| {
        resolver.in_block(other.at(ScopeId::FILE), UseSite::OUTSIDE, word, used_as)
    })
}

/// Whether the file sees an extension method of this name, for whichever type.
pub fn sees_extension_method(resolver: &mut Resolver, word: Word) -> bool {
    let program = resolver.program;
    let mut methods = program.defs(Table::ExtensionMethods(resolver.family, word.key));
    methods.any(|method| resolver.sees_extension(method))
}

/// Whether a layer is a class of a library, and so has bodies of its own.
pub fn is_library_class(resolver: &Resolver, layer: &Layer) -> bool {
    if let Ty::External(label) = layer.ty {
        // By convention, the interfaces of .NET are named so.
        return !matches!(
            last_segment(&resolver.types.text(label)).as_bytes(),
            [b'I', b'A'..=b'Z', ..]
        );
    }
    layer.block.is_some_and(|block| {
        resolver.program.is_prelude(block.file)
            && resolver.program[block].kind == Kind::Class
            && !resolver.is_root_class(block)
    })
}

/// Whether either type declares a conversion of `argument` to `parameter`.
pub fn converts_implicitly(resolver: &mut Resolver, parameter: Ty, argument: Ty) -> bool {
    [parameter, argument].into_iter().any(|ty| {
        let found =
            resolver.member(ty, resolver.word(CONVERSION), NameUse::Callable, resolver.file);
        let Found::Defs(operators) = found else { return false };
        let operators = resolver.types.candidates(operators);
        operators.iter().any(|operator| is_conversion(resolver, operator.def, argument, parameter))
    })
}

/// The project's operator that converts `from` to `to`. `name` says whether a cast is written.
pub fn conversion(resolver: &mut Resolver, from: Ty, to: Ty, name: &str) -> Option<Candidate> {
    let is_plain = |ty: Ty| ty.is_known() && resolver.type_parameter(ty).is_none();
    if !is_plain(from) || !is_plain(to) {
        return None;
    }
    let layers = resolver.layers(from);
    if layers.iter().any(|layer| resolver.is_same_type(layer.ty, to)) {
        return None;
    }
    let mut operators = Candidates::new();
    for name in resolver.rules.implicit.choices(name) {
        for ty in [from, to] {
            let found = resolver.member(ty, resolver.word(name), NameUse::Callable, resolver.file);
            if let Found::Defs(found) = found {
                operators.extend(resolver.types.candidates(found).iter().copied());
            }
        }
    }
    let mut operators = operators.into_iter().map(|operator| operator.def);
    operators.find(|&operator| is_conversion(resolver, operator, from, to)).map(Candidate::from)
}

/// The operators that convert the arguments of a call to the types of its parameters.
pub fn argument_conversions(
    resolver: &mut Resolver,
    call: ExprRef,
    invocation: &Invocation,
) -> Candidates {
    let mut operators = Candidates::new();
    let function = invocation.function.filter(|_| resolver.is_defined_anywhere(CONVERSION));
    let Some(function) = function else { return operators };
    let arguments = resolver.arguments(call);
    for (argument, parameter) in arguments.iter().zip(resolver.assign(function, &arguments)) {
        let wanted = parameter.map_or(Ty::Unknown, |parameter| resolver.parameter_type(parameter));
        operators.extend(conversion(resolver, argument.ty, wanted, CONVERSION));
    }
    operators
}

/// A parameter of the primary constructor is seen in every part of its class.
pub fn primary_parameter(resolver: &mut Resolver, part: DefRef, word: Word) -> Option<Found> {
    let program = resolver.program;
    let first = program.first_part(part);
    let parameter = [first].into_iter().chain(program.later_parts(first)).find_map(|part| {
        let named = program.named(part.with(program[part].body?), word.key).iter();
        named.map(|&id| part.with(id)).find(|&def| program[def].kind == Kind::Parameter)
    })?;
    Some(resolver.types.found(&[parameter.into()]))
}

fn is_conversion(resolver: &mut Resolver, operator: DefRef, from: Ty, to: Ty) -> bool {
    let Some(&operand) = resolver.program.parameters(operator).first() else { return false };
    let source = resolver.declared(operator.with(operand));
    let result = resolver.declared(operator);
    resolver.is_same_type(result, to)
        && resolver.layers(from).iter().any(|layer| resolver.is_same_type(source, layer.ty))
}

/// For each name with type arguments, how many it has. `Task` and `Task<T>` are two types.
pub fn written_arities(facts: &Facts) -> FxHashMap<ExprId, usize> {
    let generics = facts.exprs.iter().filter_map(|expr| match expr.form {
        Form::Generic { base, arguments } => Some((base, arguments.len as usize)),
        _ => None,
    });
    generics.collect()
}

/// The property of a base that a record's parameter stands for, in place of a new one.
pub fn inherited_property(resolver: &mut Resolver, field: DefRef) -> Option<DefRef> {
    let program = resolver.program;
    let word = program.word_of(field);
    let own = resolver.self_type(program.holder(field)?).instance();
    let mut inherited = None;
    for &layer in resolver.layers(own).iter().filter(|layer| layer.ty != own) {
        let Found::Defs(found) = resolver.search(own, &[layer], word, NameUse::Value) else {
            continue;
        };
        let property = resolver.types.first(found).def;
        let Def { kind, flags, .. } = program[property];
        let is_property = kind == Kind::Field || flags.contains(Flags::PROPERTY);
        // A record overrides an abstract property, and implements that of an interface.
        let is_own =
            flags.intersects(Flags::ABSTRACT | Flags::PRIVATE) || program.is_in_interface(property);
        if !is_property || is_own {
            break;
        }
        inherited = Some(property);
        if !flags.contains(Flags::POSITIONAL) {
            break;
        }
    }
    inherited
}

/// An explicit implementation, such as `object IReader.Read()`, implements only the interface that
/// it names, and no other method of its class does.
pub fn may_override(resolver: &mut Resolver, method: Candidate, base: Candidate) -> bool {
    let program = resolver.program;
    if resolver.has_flag(method.def, Flags::UNLISTED) {
        return names_interface_of(resolver, method.def, base);
    }
    if !program.is_in_interface(base.def) {
        return true;
    }
    let name = program.word_of(method.def).key;
    let layers = resolver.layers(method.layer);
    let parts = layers.iter().filter(|layer| layer.ty == method.layer);
    let mut rivals = Vec::from_iter(parts.flat_map(|&part| resolver.methods_in(part)));
    rivals.retain(|rival| {
        resolver.has_flag(rival.def, Flags::UNLISTED) && program.word_of(rival.def).key == name
    });
    !rivals.into_iter().any(|rival| {
        names_interface_of(resolver, rival.def, base) && resolver.same_parameters(rival, base)
    })
}

fn names_interface_of(resolver: &mut Resolver, explicit: DefRef, base: Candidate) -> bool {
    resolver.bases(explicit).iter().any(|named| named.class_def() == base.layer.class_def())
}

/// The project's class that an element of XAML makes, or the event handler that a value names. That
/// takes a sender and the event, which tells it from a method whose name is also a button's label.
pub fn in_xaml(resolver: &mut Resolver, callee: ExprRef) -> Found {
    let program = resolver.program;
    let Found::Defs(defs) = resolver.meanings(callee, NameUse::Callable)[0] else {
        return Found::Nothing;
    };
    let mut named = resolver.types.candidates(defs).to_vec();
    named.retain(|named| match program[named.def].kind {
        _ if program.is_library(named.def.file) => false,
        Kind::Class => program.holder(named.def).is_none_or(|it| !program[it].kind.is_class_like()),
        Kind::Method => program.parameters(named.def).len() == 2,
        _ => false,
    });
    resolver.types.found(&named)
}
