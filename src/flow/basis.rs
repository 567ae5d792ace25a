//! What a solution was worked out from, and whether that is still so.

use serde::{Deserialize, Serialize};

use super::escapes::Escapes;
use crate::error::Result;
use crate::index::flow::{self as records, Digest, Digests};
use crate::resolve::code::Member;
use crate::store::{BlockKey, Snapshot};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Basis {
    pub escapes: Escapes,
    /// In the order of their keys.
    pub files: Vec<FileBasis>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FileBasis {
    pub key: BlockKey,
    digests: Digests,
    /// That of the members which solving may look for. The others change no edge.
    sought: Digest,
}

impl Basis {
    /// Gives the members that solving may look for. All codes must be in `escapes`.
    pub fn add_file(
        &mut self,
        snapshot: &Snapshot,
        (key, digests): (BlockKey, Digests),
    ) -> Result<Vec<Member>> {
        let members = self.sought_members(snapshot, key)?;
        self.files.push(FileBasis { key, digests, sought: digest_of_members(&members) });
        Ok(members)
    }

    fn sought_members(&self, snapshot: &Snapshot, file: BlockKey) -> Result<Vec<Member>> {
        let mut members = records::members(snapshot, file)?;
        members.retain(|member| self.escapes.seeks(member));
        Ok(members)
    }

    /// Whether the files with these digests would give the same solution.
    pub fn holds(&self, snapshot: &Snapshot, files: &[(BlockKey, Digests)]) -> Result<bool> {
        if files.len() != self.files.len() {
            return Ok(false);
        }
        for (then, &(key, now)) in self.files.iter().zip(files) {
            let is_same = (then.key, then.digests.code) == (key, now.code)
                && (then.digests.members == now.members
                    || then.sought == digest_of_members(&self.sought_members(snapshot, key)?));
            if !is_same {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What escapes in the codes that are new or changed.
    pub fn new_escapes(
        &self,
        snapshot: &Snapshot,
        files: &[(BlockKey, Digests)],
    ) -> Result<Escapes> {
        let mut escapes = Escapes::default();
        for &(key, now) in files {
            let position = self.files.binary_search_by_key(&key, |file| file.key);
            if !position.is_ok_and(|position| self.files[position].digests.code == now.code) {
                escapes.add(&records::code(snapshot, key)?);
            }
        }
        Ok(escapes)
    }
}

fn digest_of_members(members: &[Member]) -> Digest {
    records::digest_of(&records::encoded(&members))
}
