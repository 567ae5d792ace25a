//! Follows the symbolic links that stay within the project's roots.

use std::time::SystemTime;

use super::walk::Listed;
use super::{Root, Stamp, path, real_path};

/// Links to folders may add as many files as the root has, or this many if that is more.
const MIN_COPIES: usize = 20_000;

/// The path in the root at which a link ends. A link to a credential or into `.git` has none.
pub fn target(root: &Root, link: &str) -> Option<String> {
    let real = real_path(&root.path().join(link)).ok()?;
    let holds = |own: &Root| real.starts_with(own.path());
    if !holds(root) && !root.outside().iter().any(holds) {
        return None;
    }
    let target = root.relative(&real);
    let is_private =
        root.holds_credentials(&target) || target.split('/').any(|name| name == ".git");
    (!is_private).then_some(target)
}

/// Adds, under each link to a folder, the files of that folder. `files` is sorted, and stays so.
pub fn add_copies(root: &Root, files: &mut Vec<Listed>, now: SystemTime) {
    let mut room = files.len().max(MIN_COPIES);
    let mut copies = Vec::new();
    let mut unfollowed = Vec::new();
    for (position, link) in files.iter().enumerate() {
        let Some(folder) = link.target.as_deref() else { continue };
        // A link to a folder above itself leads only to what is listed already.
        if path::is_within(&link.path, folder) {
            continue;
        }
        let prefix = path::prefix(folder);
        let rest = &files[files.partition_point(|file| file.path < prefix)..];
        let inside = &rest[..rest.partition_point(|file| file.path.starts_with(&prefix))];
        let Some(left) = room.checked_sub(inside.len()) else {
            unfollowed.push(position);
            continue;
        };
        room = left;
        // Under the link's name, nothing would tell that a file holds credentials.
        for file in inside.iter().filter(|file| !root.holds_credentials(&file.path)) {
            let copy = path::child(&link.path, &file.path[prefix.len()..]);
            let stamp = Stamp::of(&root.path().join(&copy), now);
            copies.push(Listed { target: target(root, &copy), path: copy, stamp });
        }
    }
    for position in unfollowed {
        files[position].target = None;
    }
    if !copies.is_empty() {
        files.append(&mut copies);
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    }
}
