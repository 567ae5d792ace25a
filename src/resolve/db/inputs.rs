//! The units in which reads are recorded, and changes are told.

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::FileKey;
use super::installed::Allowance;
use super::locating::Question;
use super::names::Identity;
use super::refs::{Key, mix};
use super::tables::TableKey;

/// A part of a file's interface.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// What any reader of the file may look at: its language, namespaces and wholesale imports.
    Header,
    /// The definitions of one name in one scope.
    Name(Identity, Key),
    /// All the definitions in one scope.
    Members(Identity),
    /// Which names a module offers, whatever they stand for.
    Offers(Identity),
    /// What the function with this body does with the functions that it is handed or defines.
    Wrapping(Identity),
}

/// Something that a job can read. It is a hash, so two may collide, which only makes a job run in vain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Input(pub(super) u32);

/// The upper half of an [`Input`]. Readers are stored by bucket, and a file's aspects share one.
pub type Bucket = u16;

impl Input {
    pub fn aspect(file: FileKey, aspect: Aspect) -> Self {
        Self((file.0 as u32) << Bucket::BITS | u32::from(mix(aspect) as u16))
    }

    /// Every reader of a file reads this.
    pub fn header(file: FileKey) -> Self {
        Self::aspect(file, Aspect::Header)
    }

    /// All that is installed. No file of the project has a path that starts with a slash.
    pub fn libraries() -> Self {
        Self::header(FileKey::of("/libraries"))
    }

    /// All that a table has under one key.
    pub fn entries(key: TableKey) -> Self {
        Self(key.0 as u32 & !1)
    }

    /// Whether it has anything there.
    pub fn presence(key: TableKey) -> Self {
        Self(key.0 as u32 | 1)
    }

    pub fn bucket(self) -> Bucket {
        (self.0 >> Bucket::BITS) as Bucket
    }
}

/// All that one job has read, besides its own file.
#[derive(Debug, Default)]
pub struct Reads {
    pub(super) inputs: FxHashSet<Input>,
    /// Each with the digest of its answer.
    pub(super) questions: FxHashMap<Question, u64>,
    pub(super) libraries: Allowance,
}
