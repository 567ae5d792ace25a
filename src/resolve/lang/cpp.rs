//! C and C++: headers, the linker's choice among twins, and how C++ passes arguments.
//!
//! Types leave out pointers, references and `const`, so these are read from flags.

use std::cmp::Reverse;
use std::rc::Rc;

use crate::extract::facts::{CallStyle, DefId, Flags, Form, Kind, ScopeId};
use crate::resolve::db::{DefRef, ExprRef, FileId, MAX_OVERLOADS, ScopeRef, Table, Word};
use crate::resolve::entries::Entries;
use crate::resolve::includes::{Includes, is_header};
use crate::resolve::invocation::Argument;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Candidates, Found, NameUse, Ty, Viewer};
use crate::source::path;

/// What tells apart two parameters of one type.
const MANNER: Flags = Flags::POINTER.union(Flags::MOVED).union(Flags::READ_ONLY);

pub fn includes(resolver: &mut Resolver, file: FileId) -> Rc<Includes> {
    let program = resolver.program;
    let known = resolver.memo.includes.entry(file);
    known.or_insert_with(|| Rc::new(Includes::of(program, file))).clone()
}

/// Lists the blocks of a header that hold a `using namespace`, for the files that include it.
pub fn declare_directives(entries: &mut Entries) {
    let unit = entries.unit;
    if !is_header(unit) {
        return;
    }
    let mut scopes: Vec<ScopeId> = unit.wildcards.keys().copied().collect();
    scopes.sort_unstable();
    for scope in scopes {
        if let Some(&namespace) = unit.namespaces.get(&scope) {
            entries.add(Table::Directives(namespace), unit.facts[scope].def.unwrap_or(DefId::FILE));
        }
    }
}

/// Looks in what the headers of a C++ file import wholesale into one of its namespaces.
pub fn in_directives(
    resolver: &mut Resolver,
    scope: ScopeRef,
    word: Word,
    used_as: NameUse,
) -> Option<Found> {
    let program = resolver.program;
    let unit = &program[scope.file];
    let namespace = *unit.namespaces.get(&scope.id)?;
    let table = Table::Directives(namespace);
    let headers = program.files(table);
    if headers.is_empty() {
        return None;
    }
    let included = includes(resolver, scope.file);
    let pasted = headers.iter().filter(|&&header| included.has(program, header));
    pasted.flat_map(|&header| program.defs_in(table, header)).find_map(|block| {
        let scope = block.with(program[block].body.unwrap_or(ScopeId::FILE));
        resolver.in_wildcards(scope, word, used_as, Viewer::Own)
    })
}

/// Where several files or `#if` branches define one function, the build links one: likely the
/// nearest to the caller, or else the namesake of the header. Those just as likely are its rivals.
pub fn linked(
    resolver: &mut Resolver,
    call: ExprRef,
    prototype: Candidate,
    namesakes: &[Candidate],
) -> (Candidate, Candidates) {
    let program = resolver.program;
    let from = call.file;
    let mut twins = twins_of(resolver, prototype, namesakes);
    let here = program[from].path;
    let is_unbuilt = program[from].facts.preprocessed.is_unbuilt;
    let header = program[prototype.def.file].path;
    let distance = |twin: &Candidate| {
        let there = program[twin.def.file].path;
        (
            twin.def.file != from,
            twin.def.file != prototype.def.file,
            program[twin.def.file].facts.preprocessed.is_unbuilt && !is_unbuilt,
            path::is_test(there) && !path::is_test(here),
            is_for_windows(there) != is_for_windows(here),
            path::stem(there) != path::stem(header),
            Reverse(path::closeness(here, there)),
            // Beside a body in its class, one outside it specialises a template.
            program[twin.def].owner.is_some(),
        )
    };
    let Some(least) = twins.iter().map(distance).min().filter(|_| twins.len() > 1) else {
        return (prototype, Candidates::new());
    };
    let has_inner = twins.iter().any(|twin| program[twin.def].owner.is_none());
    let specialised = twins.iter().filter(|it| program[it.def].owner.is_some() && has_inner);
    let specialised: Candidates = specialised.copied().filter(|it| it.layer.is_known()).collect();
    resolver.memo.alternatives.entry(call).or_default().twins.extend(specialised);
    twins.retain(|twin| distance(twin) == least);
    (twins.remove(0), twins)
}

/// The bodies among `namesakes` that could each be the one of `prototype`.
fn twins_of(resolver: &mut Resolver, prototype: Candidate, namesakes: &[Candidate]) -> Candidates {
    let body = resolver.body_of(prototype.def);
    let mut twins = Candidates::new();
    for &other in namesakes.iter().take(MAX_OVERLOADS) {
        let is_twin = (other.def.file == body.file || body != prototype.def)
            && other.layer == prototype.layer
            && manner_differences(resolver, body, other.def) == 0
            && !resolver.has_flag(other.def, Flags::DECLARATION)
            && resolver.has_flag(other.def, Flags::READ_ONLY)
                == resolver.has_flag(body, Flags::READ_ONLY)
            && resolver.same_parameters(body.into(), other.def.into());
        if is_twin || other.def == body {
            twins.push(other);
        }
    }
    twins
}

/// A file that does not name Windows is taken to be built for another system.
fn is_for_windows(path: &str) -> bool {
    let names = ["win", "win32", "win64", "windows", "w32", "msvc"];
    let mut words = path.split(['/', '_', '-', '.']);
    words.any(|word| names.iter().any(|name| name.eq_ignore_ascii_case(word)))
}

/// Puts first the overloads that take their arguments in the manner in which `call` passes them.
pub fn sort_by_manner(resolver: &mut Resolver, call: ExprRef, overloads: &mut Candidates) {
    overloads.sort_by_cached_key(|&overload| manner_distance(resolver, call, overload));
}

/// Puts the `const` methods first for a `const` object, and last for any other.
pub fn sort_by_constness(resolver: &mut Resolver, call: ExprRef, overloads: &mut Candidates) {
    let program = resolver.program;
    let is_const = |overload: &Candidate| program[overload.def].flags.contains(Flags::READ_ONLY);
    if overloads.iter().any(is_const)
        && let Form::Call { callee, .. } = program[call].form
    {
        let wanted = has_const_object(resolver, call.with(callee));
        overloads.sort_by_key(|overload| is_const(overload) != wanted);
    }
}

/// Whether `member` belongs to a `const` variable, or to the receiver of a `const` method.
fn has_const_object(resolver: &mut Resolver, member: ExprRef) -> bool {
    let program = resolver.program;
    let is_const = |def: DefRef| program[def].flags.contains(Flags::READ_ONLY);
    match program[member].form {
        Form::Generic { base: inner, .. }
        | Form::Via { object: inner, .. }
        | Form::Member { object: inner, is_path: false, .. } => {
            has_const_object(resolver, member.with(inner))
        }
        Form::Name(_)
            if let Found::Defs(defs) = resolver.meanings(member, NameUse::Value)[0]
                && let named = resolver.types.first(defs)
                && program[named.def].kind.is_variable()
                && (program[named.def].flags.intersects(Flags::READ_ONLY | Flags::POINTER)
                    || !named.layer.is_known()) =>
        {
            is_const(named.def)
        }
        Form::Call { .. } => false,
        _ => {
            let facts = &*program[member.file].facts;
            let mut around =
                facts.outward(program[member].scope).filter_map(|scope| facts[scope].def);
            around.any(|def| is_const(member.with(def)))
        }
    }
}

/// Whether `expr` is known to be a pointer, whose operators are not those of its type.
pub fn is_pointer(resolver: &mut Resolver, expr: ExprRef) -> bool {
    let program = resolver.program;
    let is_flagged = |def: DefRef| program[def].flags.contains(Flags::POINTER);
    match program[expr].form {
        Form::This | Form::Null | Form::Call { style: CallStyle::New, .. } => true,
        Form::Via { method, .. } => program[expr.file].word(method).text == "operator&",
        Form::Call { callee, .. } => is_pointer(resolver, expr.with(callee)),
        Form::Name(_) | Form::Member { .. } => {
            match resolver.meanings(expr, NameUse::Value).first() {
                Some(&Found::Defs(defs)) => is_flagged(resolver.types.first(defs).def),
                _ => false,
            }
        }
        _ => false,
    }
}

/// How far the parameters of `function` are from the manner in which `call` passes its arguments.
fn manner_distance(resolver: &mut Resolver, call: ExprRef, function: Candidate) -> u32 {
    let program = resolver.program;
    let Form::Call { arguments, .. } = program[call].form else { return 0 };
    let arguments = program[call.file].facts.list(arguments);
    let mut distance = 0;
    for (&argument, &parameter) in arguments.iter().zip(program.parameters(function.def)) {
        let argument = call.with(argument);
        let flags = program[function.def.with(parameter)].flags;
        let is_temporary =
            matches!(program[argument].form, Form::Call { .. } | Form::Literal { .. });
        let is_const = is_temporary || has_const_object(resolver, argument);
        // From the gravest mismatch to the slightest: each outweighs all after it.
        let differs_in_pointer = is_pointer(resolver, argument) != flags.contains(Flags::POINTER);
        let differs_in_move = is_temporary != flags.contains(Flags::MOVED);
        let differs_in_const = is_const != flags.contains(Flags::READ_ONLY);
        distance += 4 * u32::from(differs_in_pointer)
            + 2 * u32::from(differs_in_move)
            + u32::from(differs_in_const);
    }
    distance
}

/// C++ also looks for a function in the namespaces of its arguments' classes.
pub fn argument_dependent_lookup(
    resolver: &mut Resolver,
    call: ExprRef,
    callee: ExprRef,
    found: Found,
) -> Option<Found> {
    let program = resolver.program;
    let Form::Name(name) = program[callee].form else { return None };
    if resolver.types.likeliest(found).is_some_and(|found| !program.is_prelude(found.def.file)) {
        return None;
    }
    let word = program[call.file].word(name);
    resolver.arguments(call).iter().find_map(|argument| {
        let class =
            argument.ty.class_def().filter(|_| resolver.type_parameter(argument.ty).is_none())?;
        let home = &program[class.file];
        let mut scopes = home.facts.outward(program[class].scope);
        let namespace = scopes.find_map(|scope| home.namespaces.get(&scope))?;
        resolver.in_namespace(*namespace, word, NameUse::Callable, call.file).defined()
    })
}

/// How many of two functions' parameters differ in manner.
pub fn manner_differences(resolver: &Resolver, a: DefRef, b: DefRef) -> usize {
    let program = resolver.program;
    let manners = |function: DefRef| {
        let parameters = program.parameters(function).iter();
        parameters.map(move |&id| program[function.with(id)].flags & MANNER)
    };
    manners(a).zip(manners(b)).filter(|(a, b)| a != b).count()
}

/// Whether `class` has a constructor that takes just this argument, with no conversion of its own.
pub fn has_converting_constructor(resolver: &mut Resolver, class: Ty, argument: Ty) -> bool {
    let arguments = [Argument::plain(argument)];
    resolver.constructors(class).iter().any(|&constructor| {
        let parameter = resolver.assign(constructor, &arguments)[0];
        let parameter = parameter.filter(|_| resolver.takes(constructor, &arguments));
        let ty = parameter.map(|parameter| resolver.parameter_type(parameter));
        ty.is_some_and(|ty| match resolver.library_name(ty) {
            Some(_) => resolver.fit(ty, argument).is_some(),
            None => ty == argument.instance(),
        })
    })
}

/// What a structured binding takes out of an instance: its fields, in order.
pub fn bound_field(resolver: &mut Resolver, class: DefRef, instance: Ty, position: usize) -> Ty {
    let program = resolver.program;
    let mut fields = program.members(class).filter(|&member| program[member].kind == Kind::Field);
    let Some(def) = fields.nth(position) else { return Ty::Unknown };
    resolver.variable(&[Candidate { def, receiver: instance, layer: instance }])
}
