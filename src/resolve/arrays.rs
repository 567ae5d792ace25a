//! Values in a language whose calls also index: each has a rank, and a type for its elements.
//!
//! An array is an instance of the prelude's `$array1`, `$array2` and so on, with the element as its
//! type argument. The type argument of a number is its kind.

use super::db::ExprRef;
use super::resolver::Resolver;
use super::types::Ty;
use crate::extract::facts::Form;

const ARRAY: &str = "$array";

impl Resolver<'_> {
    pub fn is_array(&self, ty: Ty) -> bool {
        self.rules.calls_index
            && ty
                .nominal()
                .is_some_and(|(def, _)| self.program.word_of(def).text.starts_with(ARRAY))
    }

    /// A scalar is its own element.
    pub fn element(&self, ty: Ty) -> Ty {
        match self.is_array(ty) {
            true => self.types.items(ty.parts()).first().copied().unwrap_or(Ty::Unknown),
            false => ty,
        }
    }

    /// A scalar has the rank 0. There is none where the type does not tell it.
    fn rank(&self, ty: Ty) -> Option<usize> {
        let (def, _) = ty.nominal().filter(|_| self.type_parameter(ty).is_none())?;
        let rank = self.program.word_of(def).text.strip_prefix(ARRAY);
        rank.map_or(Some(0), |rank| rank.parse().ok())
    }

    fn array_of(&mut self, rank: usize, ty: Ty) -> Ty {
        let element = self.element(ty);
        match rank {
            0 => element,
            _ => self.builtin(self.word(&format!("{ARRAY}{rank}")), &[element]),
        }
    }

    /// `ty` with the rank of `model`, if that is an array.
    pub fn shaped_like(&mut self, model: Ty, ty: Ty) -> Ty {
        match self.rank(model).filter(|_| self.is_array(model)) {
            Some(rank) => self.array_of(rank, ty),
            None => ty,
        }
    }

    /// A component of an array is an array of components.
    pub fn across_object(&mut self, expr: ExprRef, ty: Ty) -> Ty {
        match self.program[expr].form {
            Form::Member { object, .. } if self.rules.calls_index => {
                let object = self.value(expr.with(object));
                self.shaped_like(object, ty)
            }
            _ => ty,
        }
    }

    /// An element, or the section that the ranges and vectors among the subscripts select.
    pub fn subscripted(&mut self, call: ExprRef, array: Ty) -> Ty {
        let subscripts = self.arguments(call);
        let rank = subscripts.iter().filter(|s| s.is_spread || self.is_array(s.ty)).count();
        if self.is_array(array) { self.array_of(rank, array) } else { array }
    }

    /// An elemental function gives an array for an array.
    pub fn across_arguments(&mut self, call: ExprRef, result: Ty) -> Ty {
        let arguments = self.arguments(call);
        arguments.iter().fold(result, |result, argument| self.shaped_like(argument.ty, result))
    }

    /// The result of arithmetic: of the types and kinds, the one that the prelude lists last.
    pub fn promoted(&mut self, operands: &[Ty]) -> Ty {
        let order = |ty: Ty| {
            let (def, kind) = ty.nominal().filter(|_| self.rank(ty).is_some())?;
            let kind = self.types.items(kind).first().and_then(|kind| kind.nominal());
            self.program.is_prelude(def.file).then_some((def, kind.map(|(kind, _)| kind)))
        };
        let elements = operands.iter().map(|&ty| self.element(ty));
        let widest = match elements.clone().all(|ty| order(ty).is_some()) {
            true => elements.max_by_key(|&ty| order(ty)).unwrap_or(Ty::Unknown),
            false => Ty::Unknown,
        };
        operands.iter().fold(widest, |result, &operand| self.shaped_like(operand, result))
    }

    /// In how many of rank, type and kind an argument is known to agree with its parameter. There
    /// is no answer if it is known to differ, since nothing converts.
    pub fn agreement(&mut self, parameter: Ty, argument: Ty, is_elemental: bool) -> Option<u32> {
        let rank = match (self.rank(parameter), self.rank(argument)) {
            (Some(wanted), Some(given)) if wanted == given => 1,
            (Some(_), Some(_)) if !is_elemental => return None,
            _ => 0,
        };
        let (wanted, given) = (self.element(parameter), self.element(argument));
        let is_any = |def| self.program.word_of(def).text == "$any";
        let class = wanted.nominal().map(|(def, _)| def).filter(|&def| !is_any(def));
        let Some(class) = class.filter(|_| self.rank(given).is_some()) else {
            return Some(rank + u32::from(wanted.is_known() && wanted == given));
        };
        let (distance, view) = self.view_as(given, class)?;
        Some(rank + 1 + u32::from(distance == 0) + u32::from(view.parts() == wanted.parts()))
    }
}
