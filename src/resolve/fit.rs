//! How well a value of one type suits a parameter of another.

use super::overloads::Argument;
use super::resolver::Resolver;
use super::types::{Candidate, Found, Ty, Want, last_segment};
use crate::extract::facts::{DefId, Flags, Kind};

/// How well an argument suits a parameter. Each step up the hierarchy costs one point.
pub type Fit = u32;
const EXACT: Fit = 1000;
const WIDENED: Fit = 900;
pub const GENERIC: Fit = 300;
const NUMERIC: Fit = 250;
const CONVERTED: Fit = 200;
const POSSIBLE: Fit = 100;

impl Resolver<'_> {
    /// There is no fit if the argument cannot be passed.
    pub fn fit(&mut self, parameter: Ty, argument: Ty) -> Option<Fit> {
        let (program, rules) = (self.program, self.rules);
        let (wanted, given) = (self.library_name(parameter), self.library_name(argument));
        let is_primitive = |name: &Option<String>| {
            name.as_ref()
                .is_some_and(|name| rules.primitives.contains(name) || rules.numbers.contains(name))
        };
        match (parameter, argument) {
            (Ty::Unknown, _) | (_, Ty::Unknown) => return Some(POSSIBLE),
            (Ty::Union(_), _) | (_, Ty::Union(_)) => {
                let (parameters, arguments) =
                    (self.types.alternatives(parameter), self.types.alternatives(argument));
                let pairs = parameters.iter().flat_map(|&p| arguments.iter().map(move |&a| (p, a)));
                return pairs.filter_map(|(p, a)| self.fit(p, a)).max();
            }
            (_, Ty::Null) => return Some(POSSIBLE).filter(|_| !is_primitive(&wanted)),
            _ if parameter == argument.instance() && !matches!(argument, Ty::Class(..)) => {
                return Some(EXACT);
            }
            (_, Ty::Callable(defs)) => return self.function_fit(parameter, self.types.first(defs)),
            _ if self.type_parameter(parameter).is_some() => return Some(GENERIC),
            _ if wanted.is_some() && wanted == rules.root_class => return Some(CONVERTED),
            _ if wanted.is_some() && wanted == given => {
                return Some(if self.is_same_type(parameter, argument) { EXACT } else { POSSIBLE });
            }
            _ => {}
        }
        let wider = given.as_ref().and_then(|name| rules.widens.get(name));
        if let Some(at) =
            wider.and_then(|wider| wider.iter().position(|name| Some(name) == wanted.as_ref()))
        {
            let unboxes = rules.overload_phases && is_primitive(&wanted) && !is_primitive(&given);
            return Some(if unboxes { CONVERTED - 1 } else { WIDENED } - at as Fit);
        }
        let is_number =
            |name: &Option<String>| name.as_ref().is_some_and(|name| rules.numbers.contains(name));
        let is_enum = argument.nominal().is_some_and(|(def, _)| program[def].kind == Kind::Enum);
        if is_number(&wanted) && (is_number(&given) || is_enum) {
            return Some(NUMERIC);
        }
        let layers = self.layers(argument);
        let is_parameter = |this: &Self, ty: Ty| match (ty.nominal(), parameter.nominal()) {
            (Some((a, _)), Some((b, _))) => a == b,
            _ => wanted.is_some() && this.library_name(ty) == wanted,
        };
        if let Some(distance) = layers.iter().position(|layer| is_parameter(self, layer.ty)) {
            let is_same = self.is_same_type(parameter, layers[distance].ty);
            let fit = if is_same && distance == 0 && rules.overload_phases {
                EXACT
            } else if is_same {
                WIDENED
            } else {
                WIDENED - GENERIC
            };
            return Some(fit - distance as Fit);
        }
        let is_project_class = wanted.is_none() && parameter.nominal().is_some();
        if is_project_class && rules.converting_constructors && self.converts(parameter, argument) {
            return Some(CONVERTED);
        }
        if self.converts_implicitly(parameter, argument) {
            return Some(GENERIC - 1);
        }
        // What a library's call returns, or a type that the prelude does not know, can be anything.
        let is_field = |name: &str| {
            matches!(argument, Ty::External(_))
                && rules.overload_phases
                && (name.starts_with(char::is_lowercase) || name.contains('_'))
        };
        let is_vague = given.as_ref().is_some_and(|name| name.ends_with(')') || is_field(name));
        let is_vague = is_vague
            || matches!(argument, Ty::External(label) if is_member_of_type(&self.types.text(label)));
        let is_open =
            |ty: Ty| matches!(ty, Ty::External(_)) && !is_primitive(&given) && wider.is_none();
        let is_closed = is_primitive(&wanted)
            || wanted.as_ref().is_some_and(|name| rules.widens.contains_key(name));
        let is_structural = !rules.overloads
            && parameter.nominal().is_some_and(|(def, _)| program[def].kind != Kind::Class);
        let is_undescribed = matches!(parameter, Ty::External(_))
            && !is_closed
            && given.is_some()
            && !is_primitive(&given);
        let may_be = match is_project_class {
            true => is_structural,
            false => is_undescribed || (!is_closed && layers.iter().any(|layer| is_open(layer.ty))),
        };
        (is_vague || may_be).then_some(POSSIBLE)
    }

    fn function_fit(&mut self, parameter: Ty, function: Candidate) -> Option<Fit> {
        let parameters = self.program.parameters(function.def);
        let is_required =
            |&&id: &&DefId| !self.program[function.def.with(id)].flags.contains(Flags::OPTIONAL);
        let counts = parameters.iter().filter(is_required).count()..=parameters.len();
        match self.signature_of(parameter) {
            Some(parts)
                if counts.contains(
                    &(parts.len() - 1 - usize::from(self.receiver_in(&parts).is_some())),
                ) =>
            {
                Some(WIDENED)
            }
            Some(_) => Some(GENERIC),
            None if self.type_parameter(parameter).is_some() => Some(CONVERTED),
            None => {
                let name = self.library_name(parameter)?;
                let is_closed =
                    self.rules.primitives.contains(&name) || self.rules.widens.contains_key(&name);
                (!is_closed).then_some(POSSIBLE)
            }
        }
    }

    /// Whether either type declares a conversion of `argument` to `parameter`.
    fn converts_implicitly(&mut self, parameter: Ty, argument: Ty) -> bool {
        let (program, Some(name)) = (self.program, &self.rules.conversion_method) else {
            return false;
        };
        [parameter, argument].into_iter().any(|ty| {
            let Found::Defs(methods) = self.member(ty, self.word(name), Want::Callable, self.file)
            else {
                return false;
            };
            self.types.candidates(methods).iter().any(|method| {
                let Some(&source) = program.parameters(method.def).first() else { return false };
                let (source, result) =
                    (self.declared(method.def.with(source)), self.declared(method.def));
                self.is_same_type(result, parameter)
                    && self.layers(argument).iter().any(|layer| self.is_same_type(source, layer.ty))
            })
        })
    }

    /// Whether `class` has a constructor that takes just this argument, with no conversion of its own.
    fn converts(&mut self, class: Ty, argument: Ty) -> bool {
        let arguments = [Argument::plain(argument)];
        self.constructors(class).iter().any(|&constructor| {
            let parameter = self.assign(constructor, &arguments)[0];
            let parameter = parameter.filter(|_| self.takes(constructor, &arguments));
            let ty = parameter.map(|parameter| self.parameter_type(parameter));
            ty.is_some_and(|ty| match self.library_name(ty) {
                Some(_) => self.fit(ty, argument).is_some(),
                None => ty == argument.instance(),
            })
        })
    }

    /// The short name of a type that is not the project's.
    fn library_name(&self, ty: Ty) -> Option<String> {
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
        let (a, b) = (self.types.items(a.parts()), self.types.items(b.parts()));
        same_head && a.iter().zip(b.iter()).all(|(&a, &b)| self.is_same_type(a, b))
    }
}

/// Whether a library's name, such as `Console.Out`, may be that of a value and not of its type.
fn is_member_of_type(name: &str) -> bool {
    name.rsplit('.')
        .skip(1)
        .any(|owner| owner.starts_with(char::is_uppercase) || owner.ends_with(')'))
}
