//! How the files on disk differ from an earlier commit, in a repository and in those within it.

use std::collections::BTreeMap;

use super::command::Git;
use super::since::Since;
use super::tracked::{SUBMODULE_MODE, Tracked, tracked};
use crate::error::{Error, Result, warn};
use crate::source::{
    Bounds, Checkouts, Repositories, Root, decode, exclusions, keys, path, repositories, system,
};

/// How many paths go on one command line.
const PATHS_PER_COMMAND: usize = 100;

/// The files that may differ from what they were, each with its text then, if it existed.
pub type Former = BTreeMap<String, Option<String>>;

pub struct ChangedFile {
    pub path: String,
    pub is_removed: bool,
}

/// Says something of a file by its path.
pub(super) type Test<'a> = &'a dyn Fn(&str) -> bool;

/// Looks at the commit where `since` and `HEAD` parted. Staged, unstaged and untracked files count.
/// So does all code that is in no repository, of which nobody can say that it is as it was.
pub fn former(root: &Root, since: &str, is_wanted: Test, is_code: Test) -> Result<Former> {
    let Repositories { checkouts, unversioned } = repositories(root)?;
    let mut former = Former::new();
    for comparison in comparisons(root, &checkouts, since)? {
        former.extend(comparison.former(is_wanted)?);
    }
    if !checkouts.is_empty() {
        let new = unversioned.into_iter().filter(|file| is_code(file) && is_wanted(file));
        former.extend(new.map(|file| (file, None)));
    }
    Ok(former)
}

/// The files of any type that differ from what they were at that commit.
pub fn changed(root: &Root, since: &str, is_code: Test) -> Result<Vec<ChangedFile>> {
    let Repositories { checkouts, mut unversioned } = repositories(root)?;
    let mut changed = Vec::new();
    for comparison in comparisons(root, &checkouts, since)? {
        changed.extend(comparison.changed()?);
    }
    unversioned.retain(|file| !checkouts.is_empty() && is_code(file));
    if let Some(first) = unversioned.iter().min() {
        warn(&format!(
            "code that is in no repository, such as {first}, counts as added\n\
             help: commit it to one, or add it to `exclude` in the config"
        ));
    }
    changed.extend(unversioned.into_iter().map(|path| ChangedFile { path, is_removed: false }));
    Ok(changed)
}

/// One repository's work tree against one of its commits.
pub(super) struct Comparison {
    pub git: Git,
    /// Of its paths, as the root spells them.
    pub prefix: String,
    base: String,
    pub differences: BTreeMap<String, Difference>,
}

/// A file that may differ from what it was.
#[derive(Default)]
pub(super) struct Difference {
    pub old: Option<Version>,
    /// git has not looked at its content.
    is_doubtful: bool,
    /// It exists, but a sparse checkout leaves it out.
    pub is_elsewhere: bool,
}

pub(super) struct Version {
    pub mode: String,
    pub object: String,
}

impl Difference {
    /// The object that it was, if it was a regular file.
    fn old_blob(&self) -> Option<&str> {
        self.old.as_ref().filter(|old| old.mode.starts_with("100")).map(|old| &*old.object)
    }
}

/// The project's repositories, their submodules, and the repositories that merely lie within them.
pub(super) fn comparisons(
    root: &Root,
    checkouts: &Checkouts,
    since: &str,
) -> Result<Vec<Comparison>> {
    let mut tops = Vec::from_iter(std::iter::once("").chain(checkouts.iter()));
    tops.retain(|top| super::top(&root.file(top)).is_some());
    if tops.is_empty() {
        // The environment may name a repository. If not, git says what is wrong.
        tops.push("");
    }
    let since = Since::parse(since, &tops)?;
    let mut starts = Vec::new();
    let mut lacking = Vec::new();
    for &top in &tops {
        let git = Git::open(&root.file(top))?;
        match merge_base(&git, since.of(top))? {
            Some(base) => starts.push((top, Comparison::new(git, path::prefix(top), base)?)),
            None if tops.len() == 1 => return Err(unknown_commit(&git, since.of(top))),
            None => lacking.push(top),
        }
    }
    if !lacking.is_empty() {
        return Err(since.unknown_in(&lacking));
    }
    let mut done = Vec::new();
    for (top, start) in starts {
        let mut pending = vec![start];
        while let Some(mut comparison) = pending.pop() {
            let prefix = comparison.prefix.clone();
            let is_own = |file: &str| checkouts.of(&format!("{prefix}{file}")) == top;
            let mut entries = tracked(comparison.git.folder())?;
            entries.retain(|entry| is_own(&entry.path));
            comparison.differences.retain(|file, _| is_own(file));
            comparison.add_overlooked(&entries);
            pending.extend(comparison.take_submodules(root, &entries)?);
            pending.extend(comparison.take_nested(root, since.of(top))?);
            done.push(comparison);
        }
    }
    Ok(done)
}

/// There is none if the repository has no such commit.
fn merge_base(git: &Git, since: &str) -> Result<Option<String>> {
    let wanted = format!("{since}^{{commit}}");
    let commit = match git.line(&["rev-parse", "--verify", "--end-of-options", &wanted]) {
        Ok(commit) => commit,
        // Before the first commit, everything is new.
        Err(_) if since == "HEAD" => return empty_tree(git).map(Some),
        Err(_) => return Ok(None),
    };
    git.line(&["merge-base", &commit, "HEAD"]).map(Some).map_err(|_| unrelated(git, since))
}

fn empty_tree(git: &Git) -> Result<String> {
    Ok(git.line(&["hash-object", "-t", "tree", "--stdin"])?)
}

fn is_shallow(git: &Git) -> bool {
    git.line(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
}

const DEEPEN: &str = "help: this clone is shallow; `git fetch --unshallow` brings its history, \
    and in GitHub Actions `fetch-depth: 0` brings that of every branch";

/// A clone of one branch, as a shallow one is by default, fetches no other unless it is told to.
fn unknown_commit(git: &Git, since: &str) -> Error {
    let mut message = format!("git knows no commit `{since}`");
    let remotes = git.text(&["remote"]).unwrap_or_default();
    let is_remote = |(remote, _): &(&str, &str)| remotes.lines().any(|known| known == *remote);
    if let Some((remote, branch)) = since.split_once('/').filter(is_remote) {
        let branch = branch.split(['~', '^']).next().unwrap_or(branch);
        let refspec = format!("{branch}:refs/remotes/{remote}/{branch}");
        message += &format!("\nhelp: `git fetch {remote} {refspec}` brings that branch");
    } else if remotes.lines().any(|remote| remote == "origin") && may_be_branch(since) {
        let refspec = format!("{since}:refs/remotes/origin/{since}");
        message += &format!(
            "\nhelp: a branch of the remote is `origin/{since}`, which `git fetch origin {refspec}` brings"
        );
    }
    if is_shallow(git) {
        message += &format!("\n{DEEPEN}");
    }
    Error::Argument(message)
}

fn may_be_branch(since: &str) -> bool {
    !since.contains(['~', '^', '@']) && !since.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn unrelated(git: &Git, since: &str) -> Error {
    let help = if is_shallow(git) {
        DEEPEN
    } else {
        "help: name, or fetch, the branch that HEAD has started from"
    };
    Error::Argument(format!(
        "`{since}` and HEAD have no common commit in {}, so the changes are not known\n{help}",
        git.folder().display()
    ))
}

impl Comparison {
    fn new(git: Git, prefix: String, base: String) -> Result<Self> {
        let mut differences = BTreeMap::new();
        let untracked = git.text(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        for file in untracked.split_terminator('\0') {
            if !exclusions::is_dependency(file) {
                differences.insert(file.to_owned(), Difference::default());
            }
        }
        let flags = ["-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty"];
        let diff =
            git.text(&[&["diff-index"], &flags[..], &["--relative", &base, "--"]].concat())?;
        let fields: Vec<&str> = diff.split_terminator('\0').collect();
        for &[entry, file] in fields.as_chunks().0 {
            let words: Vec<&str> = entry.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old_object, new_object, status] = words[..] else { continue };
            let old = Version { mode: old_mode.to_owned(), object: old_object.to_owned() };
            let difference = Difference {
                old: (status != "A").then_some(old),
                is_doubtful: old_mode == new_mode && new_object.bytes().all(|digit| digit == b'0'),
                is_elsewhere: false,
            };
            let file = match status {
                "M" => system::as_on_disk(git.folder(), file),
                _ => file.to_owned(),
            };
            differences.insert(file, difference);
        }
        Ok(Self { git, prefix, base, differences })
    }

    fn is_on_disk(&self, file: &str) -> bool {
        self.git.folder().join(file).symlink_metadata().is_ok()
    }

    /// For the files that git is told not to look at, it has compared only its index with the base.
    fn add_overlooked(&mut self, entries: &[Tracked]) {
        for Tracked { path, mode, object, .. } in entries.iter().filter(|it| it.is_overlooked) {
            let is_on_disk = self.is_on_disk(path);
            if let Some(known) = self.differences.get_mut(path) {
                known.is_elsewhere = !is_on_disk;
            } else if is_on_disk {
                let old = Some(Version { mode: mode.clone(), object: object.clone() });
                let difference = Difference { old, is_doubtful: true, is_elsewhere: false };
                self.differences.insert(path.clone(), difference);
            }
        }
    }

    /// git in a folder that is the top of another repository.
    fn inner(&self, root: &Root, folder: &str) -> Result<Option<Git>> {
        let path = self.git.folder().join(folder);
        if path.is_symlink() || !path.join(".git").exists() {
            return Ok(None);
        }
        let bounds = Bounds::new(root.clone(), Vec::new());
        Ok(Some(Git::open(&bounds.place(format!("{}{folder}", self.prefix))?.path)?))
    }

    /// A submodule that is checked out is compared with the commit that the base has for it. Any
    /// other stays a difference, as one file.
    fn take_submodules(&mut self, root: &Root, entries: &[Tracked]) -> Result<Vec<Self>> {
        let mut submodules = Vec::new();
        for Tracked { path: folder, .. } in entries.iter().filter(|entry| entry.is_submodule()) {
            let Some(git) = self.inner(root, folder)? else { continue };
            let base = match self.differences.remove(folder).map(|difference| difference.old) {
                None => "HEAD".to_owned(),
                Some(Some(old)) if old.mode == SUBMODULE_MODE => old.object,
                Some(_) => empty_tree(&git)?,
            };
            let prefix = path::prefix(&format!("{}{folder}", self.prefix));
            if git.run(&["cat-file", "-e", &base]).is_err() {
                return Err(Error::Argument(format!(
                    "the submodule {prefix} lacks the commit {base}, so its changes are not known\n\
                     help: run `git fetch origin {base}` in it"
                )));
            }
            submodules.push(Self::new(git, prefix, base)?);
        }
        Ok(submodules)
    }

    /// git lists a repository that it does not track as a folder. That has a history of its own, in
    /// which `since` counts if it is a branch or a tag that `HEAD` has a past with, and else `HEAD`.
    fn take_nested(&mut self, root: &Root, since: &str) -> Result<Vec<Self>> {
        let folders = self.differences.extract_if(.., |file, _| file.ends_with('/'));
        let folders: Vec<String> = folders.map(|(folder, _)| folder).collect();
        let mut nested = Vec::new();
        for folder in folders {
            if super::is_worktree(&self.git.folder().join(&folder)) {
                continue;
            }
            let Some(git) = self.inner(root, &folder)? else { continue };
            let is_name = !since.contains(['~', '^', '@']);
            let base = if is_name && let Ok(Some(shared)) = merge_base(&git, since) {
                Some(shared)
            } else {
                merge_base(&git, "HEAD")?
            };
            if let Some(base) = base {
                nested.push(Self::new(git, format!("{}{folder}", self.prefix), base)?);
            }
        }
        Ok(nested)
    }

    fn former(&self, is_wanted: &dyn Fn(&str) -> bool) -> Result<Former> {
        let mut wanted = Vec::new();
        let mut request = String::new();
        for (file, difference) in &self.differences {
            let path = format!("{}{file}", self.prefix);
            if !difference.is_elsewhere && is_wanted(&path) {
                request.extend(difference.old_blob().map(|object| format!("{object}\n")));
                wanted.push((path, difference.old_blob().is_some()));
            }
        }
        let batch = self.objects(&request)?;
        let mut rest = &batch[..];
        let mut former = Former::new();
        for (path, existed) in wanted {
            let text = if existed {
                let object = next_object(&mut rest).ok_or_else(|| self.lacks(&path, ""))?;
                Some(keys::redacted(&decode(object)).into_owned())
            } else {
                None
            };
            former.insert(path, text);
        }
        Ok(former)
    }

    /// The batch for a request that names an object on each line.
    pub fn objects(&self, request: &str) -> Result<Vec<u8>> {
        let batch = self.git.run_with_input(&["cat-file", "--batch"], request);
        batch.map_err(|why| self.lacks("the former files", &format!("\n{why}")))
    }

    pub fn lacks(&self, what: &str, cause: &str) -> Error {
        Error::Argument(format!(
            "git does not have {what} as of {base}{cause}\n\
             help: in a partial clone, `git diff --stat {base}` fetches what is needed",
            base = self.base
        ))
    }

    pub fn changed(&self) -> Result<Vec<ChangedFile>> {
        let doubtful = self.differences.iter().filter(|(_, difference)| difference.is_doubtful);
        let objects = self.objects_of(doubtful.map(|(file, _)| &**file))?;
        let mut changed = Vec::new();
        for (file, Difference { old, is_elsewhere, .. }) in &self.differences {
            let is_same = old.as_ref().is_some_and(|old| objects.get(&**file) == Some(&old.object));
            if !is_same {
                changed.push(ChangedFile {
                    path: format!("{}{file}", self.prefix),
                    is_removed: !is_elsewhere && !self.is_on_disk(file),
                });
            }
        }
        Ok(changed)
    }

    /// The objects that some files would be if they were added now.
    fn objects_of<'f>(
        &self,
        files: impl Iterator<Item = &'f str>,
    ) -> Result<BTreeMap<&'f str, String>> {
        let mut objects = BTreeMap::new();
        let mut regular = Vec::new();
        for file in files {
            let path = self.git.folder().join(file);
            if let Ok(target) = path.read_link() {
                let arguments = ["hash-object", "--stdin"];
                let object = self.git.run_with_input(&arguments, &target.to_string_lossy())?;
                objects.insert(file, decode(&object).trim().to_owned());
            } else if path.is_file() {
                regular.push(file);
            }
        }
        for files in regular.chunks(PATHS_PER_COMMAND) {
            let listed = self.git.text(&[&["hash-object", "--"], files].concat())?;
            objects.extend(files.iter().copied().zip(listed.lines().map(str::to_owned)));
        }
        Ok(objects)
    }
}

/// A batch has a line that ends with the object's size, the object, and a line break.
pub(super) fn next_object<'a>(batch: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (header, rest) = batch.split_at(batch.iter().position(|&byte| byte == b'\n')? + 1);
    let size: usize = str::from_utf8(header).ok()?.trim_end().rsplit(' ').next()?.parse().ok()?;
    *batch = rest.get(size + 1..)?;
    Some(&rest[..size])
}
