//! C#: global imports, extension methods and implicit conversions.

use crate::extract::facts::{Kind, ScopeId};
use crate::resolve::db::{DefRef, FileId, Table, Word};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Found, Layer, NameUse, Ty, UseSite, last_segment};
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

fn is_conversion(resolver: &mut Resolver, operator: DefRef, from: Ty, to: Ty) -> bool {
    let Some(&operand) = resolver.program.parameters(operator).first() else { return false };
    let source = resolver.declared(operator.with(operand));
    let result = resolver.declared(operator);
    resolver.is_same_type(result, to)
        && resolver.layers(from).iter().any(|layer| resolver.is_same_type(source, layer.ty))
}
