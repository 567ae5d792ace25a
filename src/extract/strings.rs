//! A file's strings, each kept once and all in one allocation.

use std::marker::PhantomData;
use std::ops::Index;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A string that is looked up: an identifier or a module's path.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Name(pub u32);

/// A string that is only shown.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Text(u32);

impl Name {
    pub const EMPTY: Self = Self(0);
}

/// The handle of a string in a [`Strings`].
pub trait Handle: Copy {
    fn new(position: u32) -> Self;
    fn position(self) -> usize;
}

macro_rules! handles {
    ($($handle:ident),*) => {$(
        impl Handle for $handle {
            fn new(position: u32) -> Self {
                Self(position)
            }

            fn position(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

handles!(Name, Text);

/// A list of strings whose first is the empty one, so that a default handle is valid.
#[derive(Debug, Serialize, Deserialize)]
pub struct Strings<H> {
    joined: String,
    bounds: Vec<u32>,
    handle: PhantomData<H>,
}

impl<H> Default for Strings<H> {
    fn default() -> Self {
        Self { joined: String::new(), bounds: vec![0, 0], handle: PhantomData }
    }
}

impl<H: Handle> Strings<H> {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let bounds = self.bounds.windows(2);
        bounds.map(|pair| &self.joined[pair[0] as usize..pair[1] as usize])
    }

    pub(super) fn shrink(&mut self) {
        self.joined = self.joined.as_str().into();
        shrink(&mut self.bounds);
    }

    /// The handle of `text`. `known` remembers the handles that were given out.
    pub(super) fn intern(&mut self, known: &mut FxHashMap<Box<str>, H>, text: &str) -> H {
        if text.is_empty() {
            return H::new(0);
        }
        if let Some(&handle) = known.get(text) {
            return handle;
        }
        let handle = H::new(self.bounds.len() as u32 - 1);
        self.joined.push_str(text);
        self.bounds.push(self.joined.len() as u32);
        known.insert(text.into(), handle);
        handle
    }
}

impl<H: Handle> Index<H> for Strings<H> {
    type Output = str;

    fn index(&self, handle: H) -> &str {
        let at = handle.position();
        &self.joined[self.bounds[at] as usize..self.bounds[at + 1] as usize]
    }
}

/// `shrink_to_fit` would give nothing back: mimalloc keeps a block that stays at least half full.
pub(super) fn shrink<T>(list: &mut Vec<T>) {
    let mut exact = Vec::with_capacity(list.len());
    exact.append(list);
    *list = exact;
}
