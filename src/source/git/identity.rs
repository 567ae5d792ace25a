//! Which repository and which commit a root is, in words that mean the same on any machine.

use super::command::Git;
use crate::error::Result;
use crate::source::{Root, path};

pub fn is_versioned(root: &Root) -> bool {
    super::top(root.path()).is_some()
}

/// That of `HEAD`. There is none outside a repository, or before its first commit.
pub fn commit(root: &Root) -> Result<Option<String>> {
    if !is_versioned(root) {
        return Ok(None);
    }
    let git = Git::open(root.path())?;
    Ok(git.line(&["rev-parse", "--verify", "HEAD^{commit}"]).ok())
}

/// The host and path of the remote, or else the name of the folder. A root below the top of its
/// repository has the way there added, since its paths and ids are its own.
pub fn name(root: &Root) -> String {
    let top = super::top(root.path());
    let remote = top.and_then(|top| remote_url(&Git::at(top)));
    let name = remote.as_deref().and_then(address).unwrap_or_else(|| {
        let folder = top.unwrap_or(root.path());
        folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    });
    path::child(&name, &super::prefix(root)).trim_end_matches('/').to_owned()
}

/// As it is written: `git remote get-url` would apply this machine's `insteadOf`.
fn remote_url(git: &Git) -> Option<String> {
    let remotes = git.text(&["remote"]).ok()?;
    let remote = remotes.lines().find(|&name| name == "origin").or(remotes.lines().next())?;
    git.line(&["config", "--get", &format!("remote.{remote}.url")]).ok()
}

/// `host/path`, without what may be a credential. There is none for a folder, for a helper's command,
/// or for a URL in which a password cannot be told from a query.
fn address(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let (user, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
    if scheme == "file" || url.contains("::") || user.contains(['?', '#']) {
        return None;
    }
    let rest = rest.split(['?', '#']).next()?;
    let (host, path) = match scheme {
        // Before the colon of `C:\code` stands a drive.
        "" => rest.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/'))?,
        _ => rest.split_once('/')?,
    };
    let host = host.split(':').next()?.to_lowercase();
    Some(format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git")))
}
