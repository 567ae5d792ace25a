//! What a name means: where it is written, in a module or a namespace, or as a member.

pub mod attach;
pub mod barrels;
pub mod declarations;
mod extensions;
mod imports;
mod installed;
mod lookup;
mod members;
mod namespaces;
mod pasted;
