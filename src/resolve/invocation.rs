//! What a call invokes, and with which arguments.

use smallvec::SmallVec;

use super::db::{DefRef, Key};
use super::ty::{Bindings, Candidate, Candidates, Label, Ty};

/// One of the things that a call may invoke. There are several if the callee's type is a union.
#[derive(Debug, Clone)]
pub struct Invocation {
    pub target: Target,
    /// The variable through which the target was reached.
    pub variable: Option<Candidate>,
    /// The function whose parameters take the arguments.
    pub function: Option<Candidate>,
    /// What is known before the lambdas among the arguments are looked at.
    pub bindings: Bindings,
    pub result: Outcome,
}

impl Invocation {
    pub fn new(target: Target, result: Ty) -> Self {
        Self {
            target,
            variable: None,
            function: None,
            bindings: Bindings::default(),
            result: Outcome::Known(result),
        }
    }
}

#[derive(Debug, Clone)]
pub enum Target {
    /// A function or a class. With rivals, the arguments do not tell which it is.
    Def {
        chosen: Candidate,
        rivals: Candidates,
    },
    External(Label),
    /// An element of an array, which only looks like a call.
    Element,
    /// A function that is known by its type alone, or not at all.
    Unknown,
}

impl Target {
    /// A definition without rivals.
    pub fn only(chosen: Candidate) -> Self {
        Self::Def { chosen, rivals: Candidates::new() }
    }
}

/// What a call runs in other builds than the likeliest.
#[derive(Default, Clone)]
pub struct Alternatives {
    pub twins: Candidates,
    /// Nothing tells that it is not one of those in this build too.
    pub is_open: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Outcome {
    Known(Ty),
    /// Asking only when it is needed saves reading the body of each function that is called.
    ResultOf(DefRef),
}

#[derive(Clone, Copy)]
pub struct Argument {
    pub ty: Ty,
    pub keyword: Option<Key>,
    pub is_spread: bool,
    /// A lambda after the brackets, which goes to the last parameter.
    pub is_trailing: bool,
}

impl Argument {
    pub fn plain(ty: Ty) -> Self {
        Self { ty, keyword: None, is_spread: false, is_trailing: false }
    }
}

pub type Arguments = SmallVec<[Argument; 4]>;
