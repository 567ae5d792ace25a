//! All that resolution can read, loaded on demand, and the record of who has read what.
//!
//! Resolution is a series of *stages*, and a stage is one *job* for each file. A job reads through a
//! [`Program`], which notes each read. All stages but the last put their results in *tables*, which
//! later stages read. So an update runs again only the jobs that have read something which differs.

mod files;
mod inputs;
mod installed;
mod interface;
mod libraries;
mod locating;
mod names;
mod namespaces;
mod program;
mod records;
mod refs;
mod tables;
mod unit;

pub use files::{FileKey, FileOrigin, Files, Host, Source};
pub use inputs::Input;
pub use interface::changed_inputs;
pub use names::{MAX_OVERLOADS, is_exported};
pub use namespaces::NamespaceId;
pub use program::{Program, Shared};
pub use records::{Record, RecordKey, Records};
pub use refs::{DefRef, ExprRef, FileId, In, Key, ScopeRef, Word, digest};
pub use tables::{Entry, OwnerKey, Stage, Table, Tables};
pub use unit::Unit;
