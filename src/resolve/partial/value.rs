//! What an expression comes to, and the calls within which that holds.

use std::rc::Rc;

use crate::resolve::db::{DefRef, ExprRef};

/// More values of one expression than this are dropped, and an unknown one stands for them.
pub const MAX_ALTERNATIVES: usize = 32;

/// A string, in which each unknown part stands as its name in braces.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Text {
    pub text: String,
    /// It comes from an assignment or a default that is likely not the one in force.
    pub is_doubtful: bool,
}

impl Text {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), is_doubtful: false }
    }

    pub fn unknown(name: &str) -> Self {
        Self { text: format!("{{{name}}}"), is_doubtful: false }
    }

    pub fn is_whole(&self) -> bool {
        !self.text.contains('{')
    }
}

/// Each of `heads` with each of `tails` after it. The query string of a URL is not put together.
pub fn concatenated(heads: Vec<Text>, tails: &[Text]) -> Vec<Text> {
    let mut wholes = Vec::new();
    for head in heads {
        if head.text.contains('?') || tails.is_empty() {
            wholes.push(head);
            continue;
        }
        wholes.extend(tails.iter().map(|tail| Text {
            text: format!("{}{}", head.text, tail.text),
            is_doubtful: head.is_doubtful || tail.is_doubtful,
        }));
    }
    wholes.sort_unstable();
    wholes.dedup_by(|later, earlier| later.text == earlier.text);
    if wholes.len() > MAX_ALTERNATIVES {
        wholes.truncate(MAX_ALTERNATIVES);
        wholes.push(Text::unknown(""));
    }
    wholes
}

/// An expression, and the calls that have led to it.
#[derive(Clone)]
pub struct Bound {
    pub expr: ExprRef,
    pub frames: Frames,
}

/// The innermost first.
pub type Frames = Option<Rc<Frame>>;

/// One run of a function. A class has one too, which gives its fields their receiver.
pub struct Frame {
    pub function: DefRef,
    pub call: Option<Bound>,
    pub receiver: Option<Value>,
    pub outer: Frames,
}

pub fn outward(frames: &Frames) -> impl Iterator<Item = &Frame> {
    std::iter::successors(frames.as_deref(), |frame| frame.outer.as_deref())
}

/// Where a list of these is empty, there is no value: an argument is left out, or it is null.
#[derive(Clone)]
pub enum Value {
    Text(Text),
    /// With the name that it goes by.
    Unknown(String),
    /// An object, a dictionary or a list that is written out, and a variable that holds it.
    Collection(Bound, Option<DefRef>),
    /// The arguments that `*args` or `**kwargs` takes, from a position on.
    Rest(Bound, usize),
    Function(Rc<Closure>),
    Class(DefRef),
    /// An instance of a class, and the call that makes it.
    Instance(DefRef, Option<Bound>),
    /// The result of a call whose function is not known, or is a library's.
    Result(Bound),
}

pub struct Closure {
    pub function: DefRef,
    pub frames: Frames,
    pub receiver: Option<Value>,
}

impl Value {
    pub fn unknown(name: &str) -> Vec<Self> {
        vec![Self::Unknown(name.to_owned())]
    }

    pub fn into_doubtful(self) -> Self {
        match self {
            Self::Text(text) => Self::Text(Text { is_doubtful: true, ..text }),
            other => other,
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown(_))
    }
}

/// How an argument is passed.
#[derive(Debug, Clone, Copy, Default)]
pub struct Passing<'k> {
    pub position: Option<usize>,
    pub keyword: Option<&'k str>,
}

impl<'k> Passing<'k> {
    pub fn at(position: usize) -> Self {
        Self { position: Some(position), keyword: None }
    }

    pub fn by(keyword: &'k str) -> Self {
        Self { position: None, keyword: Some(keyword) }
    }
}
