//! How well a value of one type suits a parameter of another.

use rustc_hash::FxHashSet;

use crate::extract::facts::{DefId, Flags, Kind};
use crate::lang::Rules;
use crate::resolve::db::DefRef;
use crate::resolve::lang::{cpp, csharp, jvm};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Layer, Ty, last_segment};

/// How well an argument suits a parameter. Each step up the hierarchy costs one point.
pub type Fit = u32;
const EXACT: Fit = 1000;
const WIDENED: Fit = 900;
pub const GENERIC: Fit = 300;
const NUMERIC: Fit = 250;
const CONVERTED: Fit = 200;
const POSSIBLE: Fit = 100;

/// A type, with its short name if it is not the project's.
struct Named {
    ty: Ty,
    name: Option<String>,
}

impl Named {
    fn is_in(&self, names: &FxHashSet<String>) -> bool {
        self.name.as_ref().is_some_and(|name| names.contains(name))
    }

    fn is_primitive(&self, rules: &Rules) -> bool {
        self.is_in(&rules.primitives) || self.is_in(&rules.numbers)
    }

    /// The types that accept it as an argument, if the rules list them.
    fn wider<'r>(&self, rules: &'r Rules) -> Option<&'r Vec<String>> {
        rules.widens.get(self.name.as_ref()?)
    }

    /// Whether the rules say all that it converts to and from.
    fn is_closed(&self, rules: &Rules) -> bool {
        self.is_primitive(rules) || self.wider(rules).is_some()
    }

    fn is_project_class(&self) -> bool {
        self.name.is_none() && self.ty.nominal().is_some()
    }
}

impl Resolver<'_> {
    /// There is no fit if the argument cannot be passed.
    pub fn fit(&mut self, parameter: Ty, argument: Ty) -> Option<Fit> {
        let wanted = Named { ty: parameter, name: self.library_name(parameter) };
        let given = Named { ty: argument, name: self.library_name(argument) };
        match (parameter, argument) {
            (Ty::Unknown, _) | (_, Ty::Unknown) => Some(POSSIBLE),
            (Ty::Union(_), _) | (_, Ty::Union(_)) => self.union_fit(parameter, argument),
            (_, Ty::Null) => (!wanted.is_primitive(self.rules)).then_some(POSSIBLE),
            _ if parameter == argument.instance() && !matches!(argument, Ty::Class(..)) => {
                Some(EXACT)
            }
            (_, Ty::Callable(defs)) => self.function_fit(parameter, self.types.first(defs)),
            _ if self.type_parameter(parameter).is_some() => Some(GENERIC),
            _ if wanted.name.is_some() && wanted.name == self.rules.root_class => Some(CONVERTED),
            _ if wanted.name.is_some() && wanted.name == given.name => {
                Some(if self.is_same_type(parameter, argument) { EXACT } else { POSSIBLE })
            }
            _ => self.indirect_fit(&wanted, &given),
        }
    }

    fn union_fit(&mut self, parameter: Ty, argument: Ty) -> Option<Fit> {
        let mut best = None;
        for parameter in self.types.alternatives(parameter) {
            for argument in self.types.alternatives(argument) {
                best = best.max(self.fit(parameter, argument));
            }
        }
        best
    }

    /// The fit of a type that differs from the one that is wanted.
    fn indirect_fit(&mut self, wanted: &Named, given: &Named) -> Option<Fit> {
        if let Some(fit) = self.widening_fit(wanted, given) {
            return Some(fit);
        }
        let layers = self.layers(given.ty);
        self.subtype_fit(wanted, &layers)
            .or_else(|| self.conversion_fit(wanted, given))
            .or_else(|| self.may_fit(wanted, given, &layers).then_some(POSSIBLE))
    }

    fn widening_fit(&self, wanted: &Named, given: &Named) -> Option<Fit> {
        let rules = self.rules;
        let mut wider = given.wider(rules).into_iter().flatten();
        if let Some(steps) = wider.position(|name| Some(name) == wanted.name.as_ref()) {
            // Java takes a primitive out of its box only as a last resort.
            let unboxes =
                rules.is_java() && wanted.is_primitive(rules) && !given.is_primitive(rules);
            return Some(if unboxes { CONVERTED - 1 } else { WIDENED } - steps as Fit);
        }
        let is_enum = given.ty.class_def().is_some_and(|def| self.program[def].kind == Kind::Enum);
        let is_numeric = wanted.is_in(&rules.numbers) && (given.is_in(&rules.numbers) || is_enum);
        is_numeric.then_some(NUMERIC)
    }

    /// `layers` are those of the argument.
    fn subtype_fit(&self, wanted: &Named, layers: &[Layer]) -> Option<Fit> {
        let is_wanted = |layer: &Layer| match (layer.ty.class_def(), wanted.ty.class_def()) {
            (Some(a), Some(b)) => a == b,
            _ => wanted.name.is_some() && self.library_name(layer.ty) == wanted.name,
        };
        let distance = layers.iter().position(is_wanted)?;
        let fit = if !self.is_same_type(wanted.ty, layers[distance].ty) {
            WIDENED - GENERIC
        } else if distance == 0 && self.rules.is_java() {
            EXACT
        } else {
            WIDENED
        };
        Some(fit - distance as Fit)
    }

    fn conversion_fit(&mut self, wanted: &Named, given: &Named) -> Option<Fit> {
        if self.rules.is_cpp() && wanted.is_project_class() {
            cpp::has_converting_constructor(self, wanted.ty, given.ty).then_some(CONVERTED)
        } else if self.rules.is_csharp() {
            csharp::converts_implicitly(self, wanted.ty, given.ty).then_some(GENERIC - 1)
        } else {
            None
        }
    }

    /// Whether too little is known of the types to rule the argument out.
    fn may_fit(&self, wanted: &Named, given: &Named, layers: &[Layer]) -> bool {
        let rules = self.rules;
        if self.is_vague(given) {
            return true;
        }
        if wanted.is_project_class() {
            let is_structural = |def: DefRef| self.program[def].kind != Kind::Class;
            return !rules.overloads && wanted.ty.class_def().is_some_and(is_structural);
        }
        if wanted.is_closed(rules) {
            return false;
        }
        let is_undescribed = matches!(wanted.ty, Ty::External(_))
            && given.name.is_some()
            && !given.is_primitive(rules);
        let has_library_base = layers.iter().any(|layer| matches!(layer.ty, Ty::External(_)));
        is_undescribed || (has_library_base && !given.is_closed(rules))
    }

    /// What a library's call returns, or a value that is known by its name alone, can be anything.
    fn is_vague(&self, given: &Named) -> bool {
        let Some(name) = &given.name else { return false };
        let Ty::External(label) = given.ty else { return name.ends_with(')') };
        name.ends_with(')')
            || (self.rules.is_java() && jvm::is_field_name(name))
            || is_member_of_type(&self.types.text(label))
    }

    fn function_fit(&mut self, parameter: Ty, function: Candidate) -> Option<Fit> {
        let parameters = self.program.parameters(function.def);
        let is_required =
            |&&id: &&DefId| !self.program[function.def.with(id)].flags.contains(Flags::OPTIONAL);
        let counts = parameters.iter().filter(is_required).count()..=parameters.len();
        match self.signature_of(parameter) {
            Some(parts) => {
                let receivers = usize::from(self.receiver_in(&parts).is_some());
                let expected_count = parts.len() - 1 - receivers;
                Some(if counts.contains(&expected_count) { WIDENED } else { GENERIC })
            }
            None if self.type_parameter(parameter).is_some() => Some(CONVERTED),
            None => {
                let name = self.library_name(parameter)?;
                let is_closed =
                    self.rules.primitives.contains(&name) || self.rules.widens.contains_key(&name);
                (!is_closed).then_some(POSSIBLE)
            }
        }
    }

    /// The short name of a type that is not the project's.
    pub fn library_name(&self, ty: Ty) -> Option<String> {
        match ty {
            Ty::External(label) => Some(last_segment(&self.types.text(label)).to_owned()),
            _ => {
                let def = ty.nominal().filter(|_| self.type_parameter(ty).is_none())?.0;
                self.program.is_prelude(def.file).then(|| self.program.word_of(def).text.to_owned())
            }
        }
    }

    /// Whether two written types can be the same, given that some of their parts are unknown.
    pub fn is_same_type(&self, a: Ty, b: Ty) -> bool {
        let is_open = |ty: Ty| ty == Ty::Unknown || self.type_parameter(ty).is_some();
        if a == b || is_open(a) || is_open(b) {
            return true;
        }
        let same_head = match (a.nominal(), b.nominal(), self.library_name(a)) {
            (Some((a, _)), Some((b, _)), _) => a == b,
            (.., Some(name)) => Some(name) == self.library_name(b),
            _ => {
                std::mem::discriminant(&a) == std::mem::discriminant(&b)
                    && self.library_name(b).is_none()
            }
        };
        let a = self.types.items(a.parts());
        let b = self.types.items(b.parts());
        same_head && a.iter().zip(b.iter()).all(|(&a, &b)| self.is_same_type(a, b))
    }
}

/// Whether a library's name, such as `Console.Out`, may be that of a value and not of its type.
fn is_member_of_type(name: &str) -> bool {
    name.rsplit('.')
        .skip(1)
        .any(|owner| owner.starts_with(char::is_uppercase) || owner.ends_with(')'))
}
